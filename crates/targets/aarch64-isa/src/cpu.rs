//! The versions of the architecture and the processors, with the features that each has.

use tombolo_target::Features;

use crate::VariantError;
use crate::feature::{self, *};

pub(crate) const V8_0: Features = FP.union(SIMD);
const V8_1: Features = union(&[V8_0, CRC, LSE, RDM, LOR, PAN]);
const V8_2: Features = union(&[V8_1, UAO, CCPP]);
const V8_3: Features = union(&[V8_2, RCPC, PAUTH, JSCVT, FCMA]);
const V8_4: Features = union(&[V8_3, DOTPROD, RCPC2, FLAGM, DIT, TLB_RMI]);
const V8_5: Features = union(&[V8_4, FLAGM2, FRINTTS, SB, SSBS, PREDRES, CCDP]);
const V8_6: Features = union(&[V8_5, BF16, I8MM]);
const V8_7: Features = V8_6.union(WFXT);
const V8_8: Features = union(&[V8_7, HBC, MOPS]);
const V8_9: Features = V8_8.union(CSSC);

const HALF: Features = FP16.union(FP16FML);
const CRYPTO: Features = AES.union(SHA2);

/// The oldest first.
pub(crate) static ARCHITECTURES: &[(&str, Features)] = &[
    ("armv8-a", V8_0),
    ("armv8.1-a", V8_1),
    ("armv8.2-a", V8_2),
    ("armv8.3-a", V8_3),
    ("armv8.4-a", V8_4),
    ("armv8.5-a", V8_5),
    ("armv8.6-a", V8_6),
    ("armv8.7-a", V8_7),
    ("armv8.8-a", V8_8),
    ("armv8.9-a", V8_9),
];

static OTHER_ARCHITECTURES: &[(&str, Features)] = &[
    ("armv8-r", V8_4),
    ("armv9-a", V8_5.union(HALF)),
    ("armv9.1-a", V8_6.union(HALF)),
    ("armv9.2-a", V8_7.union(HALF)),
    ("armv9.3-a", V8_8.union(HALF)),
    ("armv9.4-a armv9.5-a", V8_9.union(HALF)),
];

static PROCESSORS: &[(&str, Features)] = &[
    ("generic", V8_0),
    (
        "cortex-a34 cortex-a35 cortex-a53 cortex-a57 cortex-a72 cortex-a73 thunderx",
        union(&[V8_0, CRC, CRYPTO]),
    ),
    ("thunderx2t99", V8_1.union(CRYPTO)),
    ("a64fx", union(&[V8_2, CRYPTO, FP16, FCMA])),
    ("cortex-a55 cortex-a75", union(&[V8_2, CRYPTO, FP16, DOTPROD, RCPC])),
    (
        "cortex-a65 cortex-a76 cortex-a76ae cortex-a77 cortex-a78 cortex-a78ae cortex-x1 \
         neoverse-e1 neoverse-n1",
        union(&[V8_2, CRYPTO, FP16, DOTPROD, RCPC, SSBS]),
    ),
    ("neoverse-v1", union(&[V8_4, CRYPTO, SHA3, SM4, HALF, BF16, I8MM, SSBS, CCDP])),
    ("apple-m1", union(&[V8_5, CRYPTO, SHA3, HALF])),
    ("apple-m2 apple-m3 ampere1", union(&[V8_6, CRYPTO, SHA3, HALF])),
    ("apple-m4", union(&[V8_7, CRYPTO, SHA3, HALF])),
    (
        "cortex-a510 cortex-a710 cortex-a715 cortex-x2 cortex-x3 neoverse-n2 neoverse-v2",
        union(&[V8_6, HALF, MEMTAG]),
    ),
    (
        "cortex-a520 cortex-a720 cortex-a725 cortex-x4 cortex-x925 neoverse-n3 neoverse-v3",
        union(&[V8_7, HALF, MEMTAG]),
    ),
];

/// The features of `-march=text`.
pub(crate) fn architecture(text: &str) -> Result<Features, VariantError> {
    let known = ARCHITECTURES.iter().chain(OTHER_ARCHITECTURES);
    choose(text, known, |name| VariantError::UnknownArchitecture(name.into()))
}

/// The features of `-mcpu=text`.
pub(crate) fn processor(text: &str) -> Result<Features, VariantError> {
    choose(text, PROCESSORS.iter(), |name| VariantError::UnknownProcessor(name.into()))
}

/// `features` after the extension `name`, which may start with `no`.
pub(crate) fn extend(features: Features, name: &str) -> Result<Features, VariantError> {
    feature::change(features, name).ok_or_else(|| VariantError::UnknownExtension(name.into()))
}

fn choose(
    text: &str,
    mut known: impl Iterator<Item = &'static (&'static str, Features)>,
    unknown: fn(&str) -> VariantError,
) -> Result<Features, VariantError> {
    let mut parts = text.split('+').map(str::trim);
    let name = parts.next().unwrap_or_default();
    let base = known.find(|entry| entry.0.split(' ').any(|known| known == name));
    parts.try_fold(base.ok_or_else(|| unknown(name))?.1, extend)
}
