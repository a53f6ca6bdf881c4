//! The streamer that turns instructions into packets.
//!
//! ```text
//! r1 = memw(r0+#0)            { r1 = memw(r0+#0); r0 = add(r0,#4) }
//! r0 = add(r0,#4)       =>    { p0 = cmp.eq(r1,r0); if (p0.new) jump:nt done }
//! p0 = cmp.eq(r1,r0)
//! if (p0) jump:nt done
//! ```
//!
//! The scheduler has chosen the order. Here each packet takes instructions for as long as the
//! rules allow.

mod member;
mod open;
mod slots;

use open::Open;
use tombolo_hexagon_isa::{form, opcode};
use tombolo_mc::debug::Directive;
use tombolo_mc::{
    Attribute, Binding, Expr, Inst, Modifier, Operand, Section, Streamer, Symbol, SymbolKind,
    Visibility, Width,
};
use tombolo_target::{Features, Flags};

use crate::pseudo::{IN_REACH, LOOP_PADDING, LOOP_TOP, NEAR};

/// A [`Streamer`] that passes instructions on as packets. The code only gets shorter, so every
/// branch still reaches. Directives for debuggers change nothing in it.
pub struct Packetizer<'a> {
    out: &'a mut dyn Streamer,
    is_optimizing: bool,
    /// The packet before the open one, which may yet take a new-value jump.
    held: Open,
    open: Open,
    /// Those that wait for the held packet to have run, and then those that wait for the open one.
    directives: Vec<Directive>,
    held_directives: usize,
    /// Whether the branch that comes next may become a compound or a new-value jump.
    is_near: bool,
    /// The label that the last `loop0` names, until the top of its loop comes.
    loop_top: Option<Symbol>,
    /// By symbol: whether it has its place.
    is_placed: Vec<bool>,
}

impl<'a> Packetizer<'a> {
    /// A packetiser that writes to `out`. It holds instructions back until it is dropped.
    pub fn new(out: &'a mut dyn Streamer) -> Self {
        Self {
            out,
            is_optimizing: true,
            held: Open::default(),
            open: Open::default(),
            directives: Vec::new(),
            held_directives: 0,
            is_near: false,
            loop_top: None,
            is_placed: Vec::new(),
        }
    }

    /// The same, which gives each instruction a packet of its own.
    pub fn unoptimized(mut self) -> Self {
        self.is_optimizing = false;
        self
    }

    /// Passes on the held packet, and holds the open one.
    fn close(&mut self) {
        let held = std::mem::replace(&mut self.held, std::mem::take(&mut self.open));
        if !held.is_empty() {
            held.packet.emit(self.out).expect("each instruction was admitted");
        }
        self.directives.drain(..self.held_directives).for_each(|it| self.out.debug(it));
        self.held_directives = self.directives.len();
    }

    /// Passes on all that has been gathered, and gives the streamer.
    fn flushed(&mut self) -> &mut dyn Streamer {
        self.close();
        self.close();
        self.out
    }

    fn add(&mut self, inst: &Inst) {
        // A jump may follow a conditional one in its packet.
        if self.is_optimizing
            && inst.opcode() == opcode::JUMP
            && self.open.packet.insts().iter().any(is_conditional_jump)
            && self.open.packet.try_push(inst.clone()).is_ok()
        {
            return;
        }
        if !(self.is_optimizing && self.open.try_add(inst)) {
            self.close();
            self.open.try_add(inst);
        }
        if self.open.branches() && std::mem::take(&mut self.is_near) {
            if self.held.try_jump_on_new_value(&self.open) {
                self.open = std::mem::take(&mut self.held);
                self.held_directives = 0;
            } else {
                self.open.packet.form_compounds();
            }
        }
    }

    /// `inst`, with what only its place tells.
    fn completed(&self, inst: &Inst) -> Inst {
        match (inst.opcode(), inst.operands()) {
            (opcode::ADD_PC_EXT, &[to, Operand::Expr(address)]) => Inst::new(opcode::ADD_PC_EXT)
                .with(to)
                .with(address.with_modifier(Modifier::PcRelative)),
            // A branch backward closes a loop.
            (opcode, &[predicate, Operand::Expr(target)])
                if let Some(likely) = form::likely(opcode)
                    && target
                        .symbol()
                        .is_some_and(|it| self.is_placed.get(it.index()) == Some(&true)) =>
            {
                Inst::new(likely).with(predicate).with(target)
            }
            _ => inst.clone(),
        }
    }
}

fn is_conditional_jump(inst: &Inst) -> bool {
    let row = opcode::row(inst.opcode());
    row.has(Flags::BRANCH) && row.has(Flags::CONDITIONAL)
}

impl Drop for Packetizer<'_> {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.flushed();
        }
    }
}

/// Passes methods on to the streamer that `$out` gives.
macro_rules! forward {
    ($self:ident => $out:expr; $(fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?;)*) => {
        $(fn $name(&mut $self, $($argument: $type),*) $(-> $result)? { $out.$name($($argument),*) })*
    };
}

impl Streamer for Packetizer<'_> {
    fn instruction(&mut self, inst: &Inst) {
        match inst.opcode() {
            NEAR | IN_REACH | LOOP_PADDING => self.is_near = inst.opcode() == NEAR,
            LOOP_TOP => {
                let label = self.loop_top.take().expect("a loop is set up just before its top");
                self.place(label);
            }
            opcode::LOOP0 | opcode::LOOP0_IMM => {
                let (label, mut inst) = (self.out.label(), inst.clone());
                inst.operands_mut()[0] = label.into();
                self.loop_top = Some(label);
                self.add(&inst);
            }
            _ => self.add(&self.completed(inst)),
        }
    }

    fn place(&mut self, symbol: Symbol) {
        self.flushed().place(symbol);
        if self.is_placed.len() <= symbol.index() {
            self.is_placed.resize(symbol.index() + 1, false);
        }
        self.is_placed[symbol.index()] = true;
    }

    fn debug(&mut self, directive: Directive) {
        match directive {
            Directive::Line(_) | Directive::Frame(_) if !self.open.is_empty() => {
                self.directives.push(directive)
            }
            _ => self.flushed().debug(directive),
        }
    }

    forward! { self => self.out;
        fn symbol(name: &str) -> Symbol;
        fn label() -> Symbol;
        fn set_binding(symbol: Symbol, binding: Binding);
        fn set_visibility(symbol: Symbol, visibility: Visibility);
        fn set_variant_convention(symbol: Symbol);
        fn set_kind(symbol: Symbol, kind: SymbolKind);
        fn set_attribute(tag: u32, value: Attribute);
        fn source_file(name: &[u8]);
    }

    forward! { self => self.flushed();
        fn set_size(symbol: Symbol, size: Expr);
        fn alias(symbol: Symbol, value: Expr);
        fn common(symbol: Symbol, size: u64, alignment: u64);
        fn switch_section(section: &Section);
        fn align(alignment: u64);
        fn bundle(insts: &[Inst]);
        fn set_features(features: Features);
        fn bytes(bytes: &[u8]);
        fn zeros(count: u64);
        fn value(value: Expr, width: Width);
    }
}
