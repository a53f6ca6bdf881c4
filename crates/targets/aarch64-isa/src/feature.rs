//! The optional parts of the instruction set, under the names that `-march` gives them.

use alloc::vec::Vec;

use tombolo_target::Features;

/// A feature that a `+name` turns on.
struct Extension {
    /// GCC's name, then the others that are in use.
    names: &'static [&'static str],
    feature: Features,
    /// The features that it builds on, directly or not.
    needs: Features,
}

macro_rules! features {
    ($($(#[$doc:meta])* $name:ident $($text:literal)+ [$($needs:ident)*];)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Id { $($name),* }

        $($(#[$doc])* pub const $name: Features = Features::single(Id::$name as u32);)*

        static EXTENSIONS: &[Extension] =
            &[$(Extension { names: &[$($text),+], feature: $name, needs: union(&[$($needs),*]) }),*];

        pub(crate) const ALL: Features = union(&[$($name),*]);
    };
}

features! {
    /// Scalar floating point.
    FP "fp" "fp-armv8" [];
    /// Advanced SIMD.
    SIMD "simd" "neon" [FP];
    /// `crc32`.
    CRC "crc" [];
    /// Atomic operations, such as `cas` and `ldadd`.
    LSE "lse" [];
    /// `sqrdmlah` and `sqrdmlsh`.
    RDM "rdma" "rdm" [FP SIMD];
    /// `ldlar` and `stllr`.
    LOR "lor" [];
    /// The bit of PSTATE that keeps a kernel out of user memory.
    PAN "pan" [];
    /// The bit of PSTATE that overrides unprivileged accesses.
    UAO "uao" "uaops" [];
    /// `dc cvap`.
    CCPP "ccpp" [];
    /// Arithmetic in half precision.
    FP16 "fp16" "fullfp16" [FP];
    /// `fmlal` and `fmlsl`.
    FP16FML "fp16fml" [FP SIMD FP16];
    /// `sdot` and `udot`.
    DOTPROD "dotprod" [FP SIMD];
    /// `ldapr`.
    RCPC "rcpc" [];
    /// `ldapur` and `stlur`.
    RCPC2 "rcpc2" "rcpc-immo" [RCPC];
    /// Pointer authentication, beyond the hints.
    PAUTH "pauth" [];
    /// `fjcvtzs`.
    JSCVT "jscvt" "jsconv" [FP];
    /// `fcadd` and `fcmla`.
    FCMA "fcma" "complxnum" "compnum" [FP SIMD];
    /// `cfinv`, `rmif`, `setf8` and `setf16`.
    FLAGM "flagm" [];
    /// `axflag` and `xaflag`.
    FLAGM2 "flagm2" "altnzcv" [FLAGM];
    /// `frint32x` and its relatives.
    FRINTTS "frintts" "fptoint" [FP];
    /// The bit of PSTATE that makes timing independent of data.
    DIT "dit" [];
    /// `tlbi` of ranges, and in the outer domain.
    TLB_RMI "tlb-rmi" [];
    /// `sb`.
    SB "sb" [];
    /// The bit of PSTATE that lets loads pass stores speculatively.
    SSBS "ssbs" [];
    /// `cfp`, `dvp` and `cpp`.
    PREDRES "predres" [];
    /// `dc cvadp`.
    CCDP "ccdp" [CCPP];
    /// Memory tagging.
    MEMTAG "memtag" "mte" [];
    /// Brain floating point.
    BF16 "bf16" [FP];
    /// Products of matrices of bytes, and dot products of mixed signs.
    I8MM "i8mm" [FP SIMD];
    /// AES, and `pmull` of 64 bits.
    AES "aes" [FP SIMD];
    /// SHA-1 and SHA-256.
    SHA2 "sha2" [FP SIMD];
    /// SHA-512 and SHA-3.
    SHA3 "sha3" [FP SIMD SHA2];
    /// SM3 and SM4.
    SM4 "sm4" [FP SIMD];
    /// `psb`.
    PROFILE "profile" "spe" [];
    /// `wfet` and `wfit`.
    WFXT "wfxt" [];
    /// `bc.cond`.
    HBC "hbc" [];
    /// `cpyp`, `setp` and their relatives, without the suffixes for privilege and caching.
    MOPS "mops" [];
    /// `abs`, `cnt`, `ctz`, minimum and maximum in general registers.
    CSSC "cssc" [];
}

/// The extensions that may be named, though they change nothing here: they add only hints and
/// system registers, which are always accepted, or instructions that the table lacks.
const INERT: &str = "bti ras rasv2 rng rand pmuv3 perfmon tme ls64 xs vh pan-rwv \
    lse2 lse128 rcpc3 d128 the gcs predres2 ite chk cpa faminmax lut fp8 pauth-lr";

/// The extensions of SVE and SME, which stand for the features that they build on.
const SCALABLE: [&str; 5] = ["sve", "sme", "ssve", "f32mm", "f64mm"];

pub(crate) const fn union(mut sets: &[Features]) -> Features {
    let mut all = Features::NONE;
    while let [set, rest @ ..] = sets {
        (all, sets) = (all.union(*set), rest);
    }
    all
}

/// The names that a `-march` lacks if it has the features `present` and code needs `needed`.
pub fn missing(needed: Features, present: Features) -> Vec<&'static str> {
    let absent = || {
        let absent = needed.difference(present);
        EXTENSIONS.iter().filter(move |extension| absent.contains(extension.feature))
    };
    let implied = absent().fold(Features::NONE, |all, extension| all.union(extension.needs));
    absent().filter(|it| !implied.contains(it.feature)).map(|it| it.names[0]).collect()
}

/// `features` after `+name` or `+noname`, if that is an extension.
pub(crate) fn change(features: Features, name: &str) -> Option<Features> {
    let (name, is_wanted) = name.strip_prefix("no").map_or((name, true), |name| (name, false));
    let named = match name {
        // From Armv8.4, the first to have DIT, it takes in the newer algorithms.
        "crypto" if !is_wanted || features.contains(DIT) => union(&[AES, SHA2, SHA3, SM4]),
        "crypto" => AES.union(SHA2),
        "fp16" if is_wanted && features.contains(DIT.union(SIMD)) => FP16FML,
        _ if INERT.split(' ').any(|inert| inert == name) => Features::NONE,
        _ if SCALABLE.iter().any(|start| name.starts_with(start)) => {
            return Some(if is_wanted { union(&[features, FP, SIMD, FP16]) } else { features });
        }
        _ => EXTENSIONS.iter().find(|extension| extension.names.contains(&name))?.feature,
    };
    Some(if is_wanted { with(features, named) } else { without(features, named) })
}

/// `features`, `more`, and all that those build on.
fn with(features: Features, more: Features) -> Features {
    let added = EXTENSIONS.iter().filter(|extension| more.contains(extension.feature));
    added.fold(features.union(more), |features, extension| features.union(extension.needs))
}

/// `features` but for `less`, and all that builds on those.
pub(crate) fn without(features: Features, less: Features) -> Features {
    let lost = EXTENSIONS.iter().filter(|it| it.needs.intersection(less) != Features::NONE);
    lost.fold(features.difference(less), |features, it| features.difference(it.feature))
}

/// GCC's name of each feature of `features`.
pub(crate) fn names(features: Features) -> impl Iterator<Item = &'static str> {
    EXTENSIONS.iter().filter(move |it| features.contains(it.feature)).map(|it| it.names[0])
}
