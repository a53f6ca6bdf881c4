//! The kinds of target: SuperH, which clang must be taught, and those that it knows already.

use crate::machine::Machine;
use crate::tool::Tool;
use crate::{Addressing, Error};

pub(crate) const CLANG: Tool =
    Tool { variable: "TOMBOLO_CLANG", names: &["clang-19"], packages: "clang-19" };
pub(crate) const LLD: Tool =
    Tool { variable: "TOMBOLO_LLD", names: &["ld.lld-19", "ld.lld"], packages: "lld-19" };

/// A target that stock clang knows.
#[derive(Debug)]
pub(crate) struct Known {
    /// Its name, and then its other spellings.
    names: &'static [&'static str],
    /// What clang and configure scripts call it.
    pub(crate) triple: &'static str,
    /// Flags for clang, which the user's own follow.
    pub(crate) defaults: &'static [&'static str],
    /// Those of Debian's GCC, and the ones that the flags above choose.
    pub(crate) addressing: Addressing,
    pub(crate) has_unwind_tables: bool,
    /// What knows the C library and links. With none, LLVM's linker does.
    pub(crate) gcc: Option<Tool>,
}

pub(crate) const ARM: Known = Known {
    names: &[
        "armv7-linux-gnueabihf",
        "armv7a-linux-gnueabihf",
        "armv7l-linux-gnueabihf",
        "arm-linux-gnueabihf",
        "armv7",
        "arm",
    ],
    triple: "armv7-linux-gnueabihf",
    defaults: &["-marm", "-mfpu=neon", "-mfloat-abi=hard", "-fPIE"],
    addressing: Addressing::Pie,
    has_unwind_tables: false,
    gcc: Some(Tool {
        variable: "TOMBOLO_ARM_GCC",
        names: &["arm-linux-gnueabihf-gcc"],
        packages: "gcc-arm-linux-gnueabihf libc6-dev-armhf-cross",
    }),
};
pub(crate) const AARCH64: Known = Known {
    names: &["aarch64-linux-gnu", "aarch64"],
    triple: "aarch64-linux-gnu",
    defaults: &["-fPIE", "-fasynchronous-unwind-tables"],
    addressing: Addressing::Pie,
    has_unwind_tables: true,
    gcc: Some(Tool {
        variable: "TOMBOLO_AARCH64_GCC",
        names: &["aarch64-linux-gnu-gcc"],
        packages: "gcc-aarch64-linux-gnu libc6-dev-arm64-cross",
    }),
};
const HEXAGON: Known = Known {
    names: &["hexagon", "hexagon-linux-musl"],
    triple: "hexagon-unknown-linux-musl",
    defaults: &["-mcpu=hexagonv67", "-fno-pic", "-G0"],
    addressing: Addressing::Fixed,
    has_unwind_tables: false,
    gcc: None,
};

impl Known {
    pub(crate) fn name(&self) -> &'static str {
        self.names[0]
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Platform {
    SuperH(Machine),
    /// Its `-m` flags are left for clang and the code generator to check.
    Known(&'static Known),
}

impl Default for Platform {
    fn default() -> Self {
        Self::SuperH(Machine::default())
    }
}

impl Platform {
    pub(crate) fn new(target: &str, flags: &[String]) -> Result<Self, Error> {
        let (all, name) = ([&ARM, &AARCH64, &HEXAGON], target.replace("-unknown-", "-"));
        if let Some(known) = all.iter().find(|known| known.names.contains(&&*name)) {
            return Ok(Self::Known(known));
        }
        if let Err(error) = Machine::new(target, &[]) {
            let others = all.map(Known::name).join(", ");
            return Err(Error::Usage(format!("{error}; the others are {others}")));
        }
        Machine::new(target, flags).map(Self::SuperH)
    }

    pub(crate) fn is_little_endian(&self) -> bool {
        match self {
            Self::SuperH(machine) => machine.is_little_endian(),
            Self::Known(_) => true,
        }
    }
}
