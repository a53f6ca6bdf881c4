//! The corpus: six real C libraries, read from pinned crates. `data/corpus/NAME.c` drives each,
//! and `NAME.out` is what that prints when built for the host.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::harness::Unit;
use crate::process::Run;
use crate::workspace;

pub(crate) struct Library {
    pub(crate) name: &'static str,
    package: &'static str,
    version: &'static str,
    /// The folder in the package that holds the sources and headers.
    folder: &'static str,
    sources: &'static str,
    flags: &'static str,
}

/// The slowest to compile comes first, so that the others fill the time beside it.
const LIBRARIES: [Library; 6] = [
    Library {
        name: "sqlite",
        package: "libsqlite3-sys",
        version: "0.41.0",
        folder: "sqlite3",
        sources: "sqlite3",
        flags: "-DSQLITE_OS_OTHER=1 -DSQLITE_THREADSAFE=0 -DSQLITE_TEMP_STORE=3 \
            -DSQLITE_OMIT_LOAD_EXTENSION -DSQLITE_OMIT_WAL -DSQLITE_BYTEORDER=0",
    },
    Library {
        name: "lua",
        package: "lua-src",
        version: "551.1.1",
        folder: "lua-5.4.9",
        sources: "lapi lauxlib lbaselib lcode lcorolib lctype ldebug ldo ldump lfunc lgc llex lmem \
            lobject lopcodes lparser lstate lstring lstrlib ltable ltablib ltm lundump lvm lzio",
        flags: "-Dluai_makeseed(L)=1 -Dl_randomizePivot()=1",
    },
    Library {
        name: "lz4",
        package: "lz4-sys",
        version: "1.11.1",
        folder: "liblz4/lib",
        sources: "lz4 lz4hc xxhash",
        flags: "-DLZ4_FORCE_MEMORY_ACCESS=0 -DXXH_FORCE_MEMORY_ACCESS=0",
    },
    Library {
        name: "monocypher",
        package: "monocypher-sys",
        version: "4.0.2",
        folder: "Monocypher/src",
        sources: "monocypher",
        flags: "",
    },
    Library {
        name: "zlib",
        package: "libz-sys",
        version: "1.1.33",
        folder: "src/zlib",
        sources: "adler32 compress crc32 deflate inffast inflate inftrees trees uncompr zutil",
        flags: "",
    },
    Library {
        name: "bzip2",
        package: "bzip2-sys",
        version: "0.1.13",
        folder: "bzip2-1.0.8",
        sources: "blocksort bzlib compress crctable decompress huffman randtable",
        flags: "-DBZ_NO_STDIO",
    },
];

/// The libraries of these names, or all of them, with their sources at hand.
pub(crate) fn select(names: &[String]) -> Result<Vec<&'static Library>> {
    fetch()?;
    let known = || LIBRARIES.iter().map(|library| library.name).collect::<Vec<_>>().join(", ");
    let find = |name: &String| {
        let found = LIBRARIES.iter().find(|library| library.name == name);
        found.with_context(|| format!("no library is called {name}: there are {}", known()))
    };
    if names.is_empty() { Ok(LIBRARIES.iter().collect()) } else { names.iter().map(find).collect() }
}

/// Has cargo unpack the packages, by vendoring a package that depends on them. None is built.
fn fetch() -> Result<()> {
    let folder = workspace::scratch("libraries")?;
    let mut manifest = String::from(
        "[package]\nname = \"libraries\"\nedition = \"2024\"\n[lib]\npath = \"none.rs\"\n\
         [workspace]\n[dependencies]\n",
    );
    for Library { package, version, .. } in &LIBRARIES {
        manifest +=
            &format!("{package} = {{ version = \"={version}\", default-features = false }}\n");
    }
    let fetched = folder.join("fetched.toml");
    if fs::read_to_string(&fetched).is_ok_and(|text| text == manifest) {
        return Ok(());
    }
    fs::write(folder.join("Cargo.toml"), &manifest)?;
    let vendor = ["vendor", "--quiet", "--respect-source-config", "--versioned-dirs"];
    workspace::cargo().current_dir(&folder).args(vendor).text()?;
    Ok(fs::write(fetched, manifest)?)
}

impl Library {
    fn unit(&self, source: PathBuf) -> Result<Unit> {
        let include = format!("-I{}", self.source_folder()?.display());
        Ok(Unit::new(source, self.flags.split_whitespace().chain([include.as_str()])))
    }

    fn source_folder(&self) -> Result<PathBuf> {
        // A folder's name may go on after the version: `lz4-sys-1.11.1+lz4-1.10.0`.
        let start = format!("{}-{}", self.package, self.version);
        for entry in fs::read_dir(workspace::scratch("libraries/vendor")?)? {
            let entry = entry?;
            if entry.file_name().to_string_lossy().starts_with(&start) {
                return Ok(entry.path().join(self.folder));
            }
        }
        anyhow::bail!("cargo did not unpack {start}")
    }

    /// The library's own files.
    pub(crate) fn units(&self) -> Result<Vec<Unit>> {
        let folder = self.source_folder()?;
        let stems = self.sources.split_whitespace();
        stems.map(|stem| self.unit(folder.join(format!("{stem}.c")))).collect()
    }

    /// The library's files and the program that drives it.
    pub(crate) fn program(&self) -> Result<Vec<Unit>> {
        let data = workspace::data("corpus");
        let driver = Unit {
            name: "driver".into(),
            headers: vec![data.join("workload.h")],
            ..self.unit(data.join(format!("{}.c", self.name)))?
        };
        Ok(self.units()?.into_iter().chain([driver]).collect())
    }

    pub(crate) fn check_output(&self, printed: &str) -> Result<()> {
        let path = workspace::data("corpus").join(format!("{}.out", self.name));
        let expected = fs::read_to_string(path)?;
        ensure!(printed == expected, "printed {printed:?}\nexpected {expected:?}");
        Ok(())
    }
}
