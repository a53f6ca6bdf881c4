//! Published crates print the same on SuperH as on the host.

#![cfg_attr(target_os = "none", no_std, no_main)]

extern crate alloc;

use alloc::collections::BTreeMap;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use alloc::{format, vec};

use serde::{Deserialize, Serialize};
#[cfg(target_os = "none")]
use tombolo_support::println;

#[cfg(target_os = "none")]
tombolo_support::entry!(main);

fn main() {
    let text: String = (0..400_u32).map(|n| format!("{} green bottles\n", n * n % 97)).collect();
    formats();
    compression(text.as_bytes());
    hashing(text.as_bytes());
    parsing();
    big_numbers();
    collections(&text);
    maths();
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Shape {
    Point,
    Circle(f64),
    Path { closed: bool, corners: Vec<(i16, f32)> },
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Drawing {
    title: String,
    serial: u64,
    balance: i128,
    layers: BTreeMap<String, Option<Shape>>,
}

fn formats() {
    use base64::prelude::*;
    let json = r#"{"title": "caf\u00e9 \ud83d\ude00", "serial": 18446744073709551557,
        "balance": -170141183460469231731687303715884105, "layers": {"a": "Point", "none": null,
        "b": {"Circle": 2.5e-7}, "c": {"Path": {"closed": true, "corners": [[-3, 0.1], [7, 1e30]]}}}}"#;
    let drawing: Drawing = serde_json::from_str(json).unwrap();
    println!("serde_json {}", serde_json::to_string(&drawing).unwrap());
    println!("serde_json {}", serde_json::from_str::<Drawing>("{\"title\": 5}").unwrap_err());
    let bytes = postcard::to_allocvec(&drawing).unwrap();
    println!("postcard {:?}", postcard::from_bytes::<Drawing>(&bytes));
    let encoded = BASE64_STANDARD.encode(&bytes);
    println!("base64 {encoded} {}", BASE64_STANDARD.decode(&encoded).unwrap() == bytes);
}

fn compression(bytes: &[u8]) {
    let packed = miniz_oxide::deflate::compress_to_vec_zlib(bytes, 6);
    let unpacked = miniz_oxide::inflate::decompress_to_vec_zlib(&packed).unwrap();
    println!("miniz_oxide {} {:x} {}", packed.len(), crc32fast::hash(&packed), unpacked == bytes);
    // What it packs to depends on the size of a pointer.
    let packed = lz4_flex::compress_prepend_size(bytes);
    let unpacked = lz4_flex::decompress_size_prepended(&packed).unwrap();
    println!("lz4_flex {} {:x}", packed.len() < bytes.len() / 2, crc32fast::hash(&unpacked));
}

fn hashing(bytes: &[u8]) {
    use chacha20::cipher::{KeyIvInit, StreamCipher};
    use sha2::Digest;
    let key = sha2::Sha256::digest(bytes);
    println!("sha2 {key:x} {:x}", sha2::Sha512::digest(bytes));
    let mut secret = bytes.to_vec();
    chacha20::ChaCha20::new(&key, &[7; 12].into()).apply_keystream(&mut secret);
    println!("chacha20 {:02x?} {:x}", &secret[..8], crc32fast::hash(&secret));
}

fn sum(input: &str) -> nom::IResult<&str, f64> {
    use nom::character::complete::{char, one_of};
    use nom::sequence::{delimited, pair};
    let term = |input| {
        nom::branch::alt((delimited(char('('), sum, char(')')), nom::number::complete::double))(
            input,
        )
    };
    let (input, first) = term(input)?;
    let apply = |left, (operator, right): (char, f64)| match operator {
        '+' => left + right,
        '*' => left * right,
        _ => left / right,
    };
    nom::multi::fold_many0(pair(one_of("+*/"), term), move || first, apply)(input)
}

fn parsing() {
    use unicode_segmentation::UnicodeSegmentation;
    println!("nom {:?} {:?}", sum("(1.5+2e3)*(7/-3) rest"), sum("(1+"));
    let requirement: semver::VersionReq = ">=1.2.3-beta.11, <2".parse().unwrap();
    for version in ["1.2.3-beta.2", "1.2.3-rc.a.long.identifier+build.5", "1.9.0", "2.0.0"] {
        let version: semver::Version = version.parse().unwrap();
        println!("semver {version} {}", requirement.matches(&version));
    }
    let sentence = "Can't stop: 🇯🇵 e\u{301}tude, 3.14 नमस्ते";
    let words: Vec<_> = sentence.unicode_words().collect();
    println!("unicode-segmentation {} {words:?}", sentence.graphemes(true).count());
}

fn big_numbers() {
    use num_bigint::{BigInt, BigUint};
    let factorial: BigUint = (1..=120_u32).product();
    let prime = (BigUint::from(1_u8) << 127_u8) - 1_u8;
    println!("num-bigint {factorial} {:x}", factorial.sqrt().modpow(&(&prime - 2_u8), &prime));
    println!("num-bigint {}", -BigInt::from(factorial).pow(3) / BigInt::from(7).pow(600));
}

fn collections(text: &str) {
    let mut counts = hashbrown::HashMap::new();
    for word in text.split_whitespace() {
        *counts.entry(word.to_string()).or_insert(0_u32) += 1;
    }
    counts.retain(|word, _| !word.ends_with('4'));
    let mut counts: Vec<_> = counts.into_iter().map(|(word, count)| (count, word)).collect();
    counts.sort();
    println!("hashbrown {counts:?}");

    let mut heap = heapless::BinaryHeap::<i64, heapless::binary_heap::Min, 8>::new();
    let refused = (0..10).filter(|n| heap.push((n * 0x1234_5678_9abc_i64 % 1001) - 500).is_err());
    println!(
        "heapless {} {:?}",
        refused.count(),
        Vec::from_iter(core::iter::from_fn(|| heap.pop()))
    );
}

fn maths() {
    for x in vec![0.1, 2.5, 170.25, 1e22] {
        let wide = [libm::sin(x), libm::log(x), libm::cbrt(x), libm::pow(x, 0.3), libm::tgamma(x)];
        let x = x as f32;
        let narrow = [libm::cosf(x), libm::atan2f(x, -3.0), libm::sqrtf(x), libm::expf(-x / 9.0)];
        println!("libm {wide:?} {narrow:?}");
    }
}
