//! The checker accepts an allocation made by hand, and catches each way of corrupting it.

use tombolo_ir::Module;
use tombolo_mir::text::parse;
use tombolo_regalloc::check;
use tombolo_testkit::toy;

const BEFORE: &str = "
func @f {
    slot0: 4 align 4
block0:
    ENTRY =%0[r0], =%1[r1], =%2[r2]
    MOV_IMM =%3, 7 {remat}
    MUL_WIDE =&%4:pair, %0, %1
    CALL @g, clobbers(r0..r3 flag), %2[r0], =%5[r0]
    HIGH_HALF =%6, %4
    DIVIDE %3, =%7[r0], %6[r0]
    UNDEFINED =%8
    JUMP -> block1(%5, %7, %8)
block1(%9, %10, %11):
    ADD =%12, sp, %11
    AND =%13, %12, %0[=0]
    LOAD_NEXT =%14, =%15, %13[=1]
    COPY =%16:low, %14
    SUB =%17, %16, %15
    TEST %17
    IF_SET taken -> block1(%10, %9, %17), block2(%3)
block2(%18):
    JUMP_TABLE =%19, table(0), %18[=0] -> block3
block3:
    RETURN %9[r0], %3[r1]
}";

const AFTER: &str = "
func @f {
    slot0: 4 align 4
    slot1: 4 align 4
    slot2: 8 align 4
block0:
    ENTRY =[r0], =[r1], =[r2]
    STORE_SLOT r0, slot1, 0 {inserted}
    MUL_WIDE =&p4, r0, r1
    STORE_SLOT p4, slot2, 0 {inserted}
    COPY =r0, r2 {inserted}
    CALL @g, clobbers(r0..r3 flag), [r0], =[r0]
    COPY =r4, r0 {inserted}
    LOAD_SLOT =p2, slot2, 0 {inserted}
    HIGH_HALF =r0, p2
    MOV_IMM =r2, 7 {remat inserted}
    DIVIDE r2, =[r0], [r0]
    UNDEFINED =r3
    COPY =r5, r0 {inserted}
    JUMP -> block1
block1:
    ADD =r0, sp, r6
    LOAD_SLOT =r1, slot1, 0 {inserted}
    AND =r0, r1, r0[=0]
    LOAD_NEXT =r1, =r0, r0[=1]
    COPY =r1, r1
    SUB =r2, r1, r0
    TEST r2
    IF_SET taken -> block4, block2
block2:
    MOV_IMM =r2, 7 {remat inserted}
    COPY =r1, r2 {inserted}
    JUMP_TABLE =r2, table(0), r2[=0] -> block3
block3:
    COPY =r0, r4 {inserted}
    RETURN [r0], [r1]
block4:
    COPY =r3, r4 {inserted}
    COPY =r4, r5 {inserted}
    COPY =r5, r3 {inserted}
    COPY =r6, r2 {inserted}
    JUMP -> block1
}";

/// The checker's verdict once each `old` in the allocated function is replaced by its `new`.
fn verdict(edits: &[(&str, &str)]) -> Result<(), String> {
    verdict_on([BEFORE, AFTER], edits)
}

fn verdict_on([before, after]: [&str; 2], edits: &[(&str, &str)]) -> Result<(), String> {
    let after = edits.iter().fold(after.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "no `{old}` to replace");
        text.replace(old, new)
    });
    let machine = toy::machine();
    let both = parse(&format!("{before}{after}"), &machine, &mut Module::new()).expect("good text");
    check(&machine, &both[0], &both[1]).map_err(|error| error.to_string())
}

#[track_caller]
fn catches(edits: &[(&str, &str)], message: &str) {
    let error = verdict(edits).expect_err(message);
    assert!(error.contains(message), "expected `{message}` in: {error}");
}

#[test]
fn a_right_allocation_passes() {
    assert_eq!(verdict(&[]), Ok(()));
    assert_eq!(verdict(&[("    MUL_WIDE", "MOV_IMM =r3, 7 {remat}\nMUL_WIDE")]), Ok(()));
    assert_eq!(verdict(&[("p4, r0, r1", "p4, r1, r0")]), Ok(()));
}

#[test]
fn a_half_of_a_pair_may_be_borrowed_and_given_back() {
    let borrowed = "COPY =r6, r3 {inserted}\nMOV_IMM =r3, 7 {remat inserted}\n";
    catches(&[("HIGH_HALF", &format!("{borrowed}HIGH_HALF"))], "p2 should hold %4");
    let given_back = format!("{borrowed}COPY =r3, r6 {{inserted}}\nHIGH_HALF");
    assert_eq!(verdict(&[("HIGH_HALF", &given_back)]), Ok(()));
    catches(&[("HIGH_HALF", &given_back.replace("r6, r3", "r6, r2"))], "p2 should hold %4");
}

#[test]
fn a_run_is_lost_with_any_of_its_members() {
    let before = "
func @f {
block0:
    ENTRY
    BARRIER =%0:run
    BARRIER =%1
    BARRIER %0, %1
    RETURN
}";
    let after = "
func @f {
block0:
    ENTRY
    BARRIER =t0
    COPY =t1, t0 {inserted}
    BARRIER =r0
    BARRIER t1, r0
    RETURN
}";
    assert_eq!(verdict_on([before, after], &[]), Ok(()));
    let faults: [(&[_], _); 5] = [
        (&[("=r0", "=r2"), ("t1, r0", "t1, r2")], "t1 should hold %0"),
        (&[("=r0", "=r3"), ("t1, r0", "t1, r3")], "t1 should hold %0"),
        (&[("COPY =t1, t0 {inserted}", "")], "t1 should hold %0"),
        (&[("=r0", "=r4"), ("t1, r0", "t0, r4")], "t0 should hold %0"),
        (&[("=t0", "=p0")], "outside its class run"),
    ];
    for (edits, message) in faults {
        let error = verdict_on([before, after], edits).expect_err(message);
        assert!(error.contains(message), "expected `{message}` in: {error}");
    }
}

#[test]
fn a_message_names_the_place_and_the_register() {
    assert_eq!(
        verdict(&[("SUB =r2, r1, r0", "SUB =r2, r0, r1")]).unwrap_err(),
        "after allocation, block1, instruction 5 `SUB =r2, r0, r1`: \
         r0 should hold %16, but holds %15"
    );
}

#[test]
fn values_must_reach_their_uses() {
    catches(&[("COPY =r0, r2 {inserted}", "")], "r0 should hold %2, but holds %0");
    catches(&[("STORE_SLOT r0, slot1, 0 {inserted}", "")], "r1 should hold");
    catches(&[("STORE_SLOT r0", "STORE_SLOT r1")], "r1 should hold");
    catches(&[("AND =r0, r1", "AND =r0, r0")], "should hold %0");
    catches(
        &[("STORE_SLOT p4, slot2", "STORE_SLOT p4, slot1"), ("slot1: 4", "slot1: 8")],
        "p2 should",
    );
}

#[test]
fn edges_must_carry_their_arguments() {
    catches(&[("COPY =r5, r0 {inserted}", "")], "r0 should hold %9");
    catches(&[("COPY =r4, r5", "COPY =r4, r4")], "r0 should hold %9");
    catches(&[("COPY =r5, r3", "COPY =r5, r4")], "r0 should hold %9");
    catches(&[("-> block4", "-> block1")], "r6 should hold %11");
    // The parameter is undefined on one edge only.
    catches(&[("COPY =r6, r2 {inserted}", "")], "r6 should hold %11");
}

#[test]
fn writes_destroy_what_they_overlap() {
    let across_call = [
        ("COPY =r0, r2", "MOV_IMM =r3, 7 {remat inserted}\nCOPY =r0, r2"),
        ("LOAD_SLOT =p2", "COPY =r6, r3 {inserted}\nLOAD_SLOT =p2"),
        ("DIVIDE r2", "DIVIDE r6"),
    ];
    catches(&across_call, "r6 should hold %3");
    catches(&[("LOAD_SLOT =p2, slot2, 0", "COPY =p2, p4")], "p2 should hold %4");
    catches(&[("=p2, slot2", "=p4, slot2"), ("=r0, p2", "=r0, p4")], "r0 should hold %9");
    let implicitly =
        [("COPY =r4, r0", "COPY =r1, r0"), ("UNDEFINED", "COPY =r4, r1 {inserted}\nUNDEFINED")];
    catches(&implicitly, "r0 should hold %9");
}

#[test]
fn a_value_must_be_moved_whole() {
    let through_word = "LOAD_SLOT =r1, slot2, 0 {inserted}\nCOPY =p2, r1";
    catches(&[("LOAD_SLOT =p2, slot2, 0", through_word)], "p2 should hold %4");
    catches(&[("slot2: 8", "slot2: 4")], "it reaches outside slot2");
    catches(&[("slot2: 8 align 4", "slot2: 8 align 2")], "slot2 is not aligned");
}

#[test]
fn constraints_must_be_met() {
    catches(&[("RETURN [r0]", "RETURN r4[r0]")], "r4 must be r0");
    catches(&[("RETURN [r0]", "RETURN r4")], "stands in place of `RETURN");
    catches(&[("AND =r0", "AND =r2")], "r0 cannot be tied to r2");
    catches(&[("=&p4", "=&p0")], "may not share r0");
    catches(&[("LOAD_NEXT =r1", "LOAD_NEXT =r0")], "may not share r0");
    catches(&[("COPY =r1, r1", "COPY =r3, r1")], "%16 is in r3, outside its class low");
    catches(&[("=r2, table(0), r2", "=r3, table(0), r3")], "r3, which it also writes implicitly");
    catches(&[("UNDEFINED =r3", "UNDEFINED =%0")], "%0 is still virtual");
}

#[test]
fn registers_that_are_not_the_allocators_stay_untouched() {
    catches(&[("UNDEFINED =r3", "UNDEFINED =sp")], "sp is reserved");
    catches(&[("COPY =r3, r4", "COPY =sp, r4")], "sp is reserved");
    catches(&[("COPY =r3, r4", "COPY =flag, r4")], "flag is not for the allocator");
    catches(&[("sp, r6", "r5, r6")], "stands in place of `ADD");
    catches(&[("slot1, 0", "slot0, 0")], "slot0 is not a spill slot");
}

#[test]
fn the_program_must_stay_the_same() {
    catches(&[("TEST r2", "TEST r2\nTEST r2")], "stands in place of `IF_SET");
    catches(&[("COPY =r1, r1", "")], "stands in place of `COPY");
    catches(&[("IF_SET", "IF_CLEAR")], "stands in place of `IF_SET");
    catches(&[("@g", "@h")], "stands in place of `CALL");
    catches(&[("r0..r3", "r0..r2")], "stands in place of `CALL");
    catches(&[("=r2, 7", "=r2, 8")], "no copy, spill, reload or rematerialisation");
    catches(&[("COPY =r3, r4", "MOV =r3, r4")], "no copy, spill, reload or rematerialisation");
    catches(&[("COPY =r3, r4 {inserted}", "COPY =r3, r4")], "not marked as inserted");
    catches(&[("block4, block2", "block2, block4")], "edge 0 leads to block2, and led to block1");
    catches(&[("-> block3", "-> block3 @label")], "changed its label");
    catches(&[("slot0: 4", "slot0: 8")], "changed a block, a slot or a property");
}
