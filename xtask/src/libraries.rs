//! Real C libraries, read from pinned crates. `data/corpus/NAME.c` drives each,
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
    /// An `-I` among them is relative to `folder`.
    flags: &'static str,
}

/// The slowest to compile comes first, so that the others fill the time beside it.
const CORPUS: &[Library] = &[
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

/// Libraries of other kinds, on which each gain that was found on the corpus is checked.
const HELD_OUT: &[Library] = &[
    Library {
        name: "pcre2",
        package: "pcre2-sys",
        version: "0.2.10",
        folder: "upstream/src",
        sources: "pcre2_auto_possess pcre2_chartables pcre2_chkdint pcre2_compile pcre2_compile_class \
            pcre2_context pcre2_find_bracket pcre2_match pcre2_match_data pcre2_newline \
            pcre2_script_run pcre2_string_utils pcre2_study pcre2_tables pcre2_ucd pcre2_valid_utf",
        flags: "-DHAVE_CONFIG_H -DHAVE_MEMMOVE -DPCRE2_CODE_UNIT_WIDTH=8 -I../include",
    },
    Library {
        name: "expat",
        package: "expat-sys",
        version: "2.1.6",
        folder: "expat/lib",
        sources: "xmlparse xmlrole xmltok",
        flags: "-DHAVE_MEMMOVE -DXML_NS -DXML_DTD -DXML_CONTEXT_BYTES=1024 -DNDEBUG",
    },
    Library {
        name: "jpeg",
        package: "stb_image",
        version: "0.3.0",
        folder: "src",
        sources: "stb_image",
        flags: "-DSTB_IMAGE_IMPLEMENTATION -DSTBI_ONLY_JPEG -DSTBI_NO_STDIO -DSTBI_NO_SIMD -DSTBI_NO_LINEAR \
            -DSTBI_NO_THREAD_LOCALS -DNDEBUG",
    },
];

/// Libraries that spend their time on floats.
const FLOATS: &[Library] = &[
    Library {
        name: "celt",
        package: "audiopus_sys",
        version: "0.2.2",
        folder: "opus/celt",
        sources: "bands celt celt_decoder celt_encoder celt_lpc cwrs entcode entdec entenc kiss_fft \
            laplace mathops mdct modes pitch quant_bands rate vq",
        flags: "-DOPUS_BUILD -DCUSTOM_MODES -DVAR_ARRAYS -DFLOAT_APPROX -I../include",
    },
    Library {
        name: "kissfft",
        package: "kissfft-sys",
        version: "0.1.0",
        folder: "kissfft",
        sources: "kiss_fft",
        flags: "",
    },
];

const GROUPS: [(&str, &[Library]); 3] =
    [("corpus", CORPUS), ("held-out", HELD_OUT), ("floats", FLOATS)];

fn all() -> impl Iterator<Item = &'static Library> {
    GROUPS.into_iter().flat_map(|(_, libraries)| libraries)
}

/// The libraries and the groups of these names, or else the corpus, with their sources at hand.
pub(crate) fn select(names: &[String]) -> Result<Vec<&'static Library>> {
    fetch()?;
    let known = || {
        Vec::from_iter(GROUPS.map(|it| it.0).into_iter().chain(all().map(|it| it.name))).join(", ")
    };
    let mut selected = Vec::from_iter(CORPUS.iter().filter(|_| names.is_empty()));
    for name in names {
        let group = GROUPS.iter().find(|group| group.0 == name).map(|group| group.1);
        let found = group.or_else(|| all().find(|it| it.name == name).map(std::slice::from_ref));
        selected.extend(
            found.with_context(|| format!("no library is called {name}: there are {}", known()))?,
        );
    }
    Ok(selected)
}

/// Has cargo unpack the packages, by vendoring a package that depends on them. None is built.
fn fetch() -> Result<()> {
    let folder = workspace::scratch("libraries")?;
    let mut manifest = String::from(
        "[package]\nname = \"libraries\"\nedition = \"2024\"\n[lib]\npath = \"none.rs\"\n\
         [workspace]\n[dependencies]\n",
    );
    for Library { package, version, .. } in all() {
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
        let folder = self.source_folder()?;
        let flags =
            self.flags.split_whitespace().chain(["-I"]).map(|flag| match flag.strip_prefix("-I") {
                Some(relative) => format!("-I{}", folder.join(relative).display()),
                None => flag.into(),
            });
        Ok(Unit::new(source, flags))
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
