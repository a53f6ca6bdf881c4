//! GCC's flags, sorted by what becomes of them. A flag in no table goes to clang, which refuses
//! those that it does not know.

/// Patterns separated by white space. A final `*` matches any ending.
pub(crate) struct Table(&'static str);

impl Table {
    pub(crate) fn contains(&self, flag: &str) -> bool {
        self.0.split_whitespace().any(|pattern| match pattern.strip_suffix('*') {
            Some(prefix) => flag.starts_with(prefix),
            None => flag == pattern,
        })
    }
}

/// The next word belongs to the flag.
pub(crate) const TAKES_VALUE: Table = Table(
    "-o -x --target -target --sysroot --param -aux-info -dumpbase -dumpdir -Xassembler
     -A -D -I -U -MF -MQ -MT -idirafter -imacros -include -iprefix -iquote -isysroot -isystem
     -iwithprefix -iwithprefixbefore -Xclang -Xpreprocessor -mllvm -G
     -B -L -T -Xlinker -e -l -u -z -specs --specs -Tbss -Tdata -Ttext",
);

/// Flags that ask for a fact instead of a compilation.
pub(crate) const QUERIES: Table =
    Table("--help --version -dumpmachine -dumpversion -dumpfullversion -print-* --print-*");

/// Flags that only matter when linking. They keep their place among the inputs.
pub(crate) const LINKER: Table = Table(
    "-l* -L* -T* -Wl,* -Xlinker -e* --entry=* -u* -z* -n -N -r -s -t -static* --static -shared*
     --shared -symbolic -rdynamic -pie -no-pie -nostdlib -nostartfiles -nodefaultlibs -nolibc
     -fuse-ld=*",
);

/// Flags that tell GCC where its own parts are, and so go to every call of it.
pub(crate) const GCC_SETUP: Table = Table("-B* -specs* --specs*");

/// Flags that change code or the ABI, or ask for a file, and that clang would take without effect.
pub(crate) const UNSUPPORTED: Table = Table(
    "-fcall-saved-* -fcall-used-* -mfixed-range=* -mdivsi3_libfunc=*
     -fpcc-struct-return -fno-reg-struct-return -funsigned-bitfields -fno-signed-bitfields
     -fleading-underscore -fno-leading-underscore -fno-zero-initialized-in-bss -femulated-tls
     -fsso-struct=* -fnon-call-exceptions -fopenmp -fsanitize=* -p -pg --coverage -fprofile-arcs
     -fprofile-generate* -ftest-coverage -fsplit-stack -fstack-check -fstack-clash-protection
     -fstack-check=generic -fstack-check=specific -fstack-limit-* -fpatchable-function-entry=*
     -fzero-call-used-regs=* -gsplit-dwarf -finstrument-functions-after-inlining -fstack-usage
     -fprofile -fopenacc -fcf-protection -###",
);

/// Flags that permit, forbid or tune one of GCC's optimisations, or shape its messages. A correct
/// program behaves the same without them. Each `-f` and `-m` flag also stands for its `no-` form.
pub(crate) const IGNORED: Table = Table(
    "-pipe --param --param=* -dumpbase -dumpdir -no-canonical-prefixes -pass-exit-codes
     -flto* -ffat-lto-objects -fuse-linker-plugin -fwhole-program -freg-struct-return
     -faggressive-loop-optimizations -falign-jumps* -falign-labels* -falign-loops* -fallocation-dce
     -fallow-store-data-races -fauto-inc-dec -fbit-tests -fbranch-count-reg -fcaller-saves
     -fcode-hoisting -fcombine-stack-adjustments -fcompare-elim -fconserve-stack -fcprop-registers
     -fcrossjumping -fcse-* -fdce -fdefer-pop -fdelayed-branch -fdevirtualize*
     -fdiagnostics-show-caret -fdiagnostics-urls=* -fdse -fearly-inlining -fexpensive-optimizations
     -ffloat-store -fforward-propagate -ffunction-cse -fgcse* -fgraphite*
     -fguess-branch-probability -fhoist-adjacent-loads -fif-conversion* -findirect-inlining
     -finline-atomics -finline-functions-called-once -finline-limit* -finline-small-functions
     -fipa-* -fira-* -fisolate-erroneous-paths-* -fivopts -flifetime-dse*
     -flimit-function-alignment -flive-range-shrinkage -floop-* -flra-* -fmax-errors=*
     -fmerge-constants -fmodulo-sched* -fmove-loop-* -foptimize-strlen -fpartial-inlining
     -fpeel-loops -fpeephole* -fpredictive-commoning -fprefetch-loop-arrays -fprintf-return-value
     -free -frename-registers -freorder-* -frerun-* -freschedule-modulo-scheduled-loops -fsched*
     -fsection-anchors -fsel-sched-* -fselective-scheduling* -fshrink-wrap* -fsplit-ivs-in-unroller
     -fsplit-loops -fsplit-paths -fsplit-wide-types* -fssa-* -fstdarg-opt -fstore-merging
     -fstrength-reduce -fthread-jumps -fthreadsafe-statics -ftoplevel-reorder -ftracer
     -ftrapping-math -ftree-* -funit-at-a-time -funroll-all-loops -funswitch-loops -fvar-tracking*
     -fvariable-expansion-in-unroller -fvect-cost-model* -fversion-loops-for-strides -fweb
     -fworking-directory -fkeep-inline-functions -funsafe-loop-optimizations -fstack-reuse=*
     -fsimd-cost-model=* -fanalyzer* -fdiagnostics-plain-output -fdiagnostics-show-labels
     -ftrack-macro-expansion* -fopt-info* -fbranch-target-load-optimize* -fbtr-bb-exclusive -fregmove
     -foptimize-register-move -fmerge-debug-strings -fcanonical-system-headers -fdelete-dead-exceptions
     -ffp-int-builtin-inexact -fgnu-unique -funconstrained-commons -fargument-* -fbuiltin-printf
     -ftrampolines -gstatement-frontiers -gvariable-location-views -ginline-points
     -maccumulate-outgoing-args -mbigtable -mbranch-cost=* -mcbranch-force-delay-slot -mdiv=*
     -mfsca -mfsrra -mfused-madd -mieee -minline-ic_invalidate -misize -mlra -mprefergot
     -mpretend-cmove -mrelax -mtas -multcost=* -musermode -mzdcbranch -mno-fdpic
     -mtune=* -moutline-atomics",
);

/// Options after `-Wa,` that change nothing in an object of ours.
pub(crate) const IGNORED_BY_ASSEMBLER: Table = Table(
    "--fatal-warnings --no-warn --warn -W --isa=* -isa=* --dsp -dsp --relax -relax --small -small
     -g --gdwarf*",
);

/// Whether `flag` only permits, forbids or tunes one of GCC's optimisations, and so is accepted
/// without effect.
pub fn is_ignored(flag: &str) -> bool {
    IGNORED.contains(flag) || IGNORED.contains(&flag.replacen("no-", "", 1))
}
