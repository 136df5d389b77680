//! Turns gates into steps on slots. A gate that nothing reads is dropped, and a wire that only its own stage reads
//! hands its slot on after the last read. So most of the values in use fit the processor's first cache.

use crate::Refusal;

const MOST_WIRES: usize = 1 << 24;
const MOST_STAGES: usize = 1 << 16;
const NO_SLOT: u32 = u32::MAX;

pub const CONSTANT: Refusal = Refusal::Misuse("it gives a value to the constant wire");

/// One gate. Every gate has the same form, so that the processor has no branch to guess.
#[derive(Clone, Copy)]
pub struct Step {
    pub output: u32,
    pub condition: u32,
    /// What the output gets if the condition is 1 and if it is 0: each a slot, and a mask that may negate it.
    pub choices: [(u32, u32); 2],
}

pub struct Program {
    pub stages: Vec<Vec<Step>>,
    pub slots: usize,
    /// The slot of each visible wire.
    visible: Vec<u32>,
}

/// All ones if the literal is negated.
#[inline(always)]
pub fn negation(literal: u32) -> u32 {
    (literal % 2).wrapping_neg()
}

fn wire(literal: u32) -> usize {
    literal as usize / 2
}

impl Program {
    pub fn new(stages: Vec<Vec<u32>>, visible: &[u32]) -> Result<Program, Refusal> {
        let wires = 1 + wire(stages.iter().flatten().chain(visible).copied().max().unwrap_or(0));
        if wires > MOST_WIRES || stages.len() > MOST_STAGES {
            return Err(Refusal::TooLarge);
        } else if stages.iter().any(|stage| !stage.len().is_multiple_of(4)) {
            return Err(Refusal::Misuse("one of its gates has fewer than four literals"));
        } else if stages.iter().flat_map(|stage| gates(stage)).any(|gate| wire(gate[0]) == 0) {
            return Err(CONSTANT);
        }
        let mut reads = count_reads(&stages, visible, wires);
        let is_lasting = find_lasting(&stages, visible, &reads);
        let (mut slots, mut count) = (vec![NO_SLOT; wires], 0);
        for (slot, _) in slots.iter_mut().zip(&is_lasting).filter(|(_, is_lasting)| **is_lasting) {
            (*slot, count) = (count, count + 1);
        }

        let mut free = Vec::new();
        let mut step = |&[output, condition, then, otherwise]: &[u32; 4]| {
            (reads[wire(output)] > 0).then_some(())?;
            let mut choices = [then, otherwise].map(|it| (slots[wire(it)], negation(it ^ output)));
            choices.rotate_left(condition as usize % 2);
            for operand in [condition, then, otherwise].map(wire).into_iter().filter(|&it| !is_lasting[it]) {
                reads[operand] -= 1;
                free.extend((reads[operand] == 0).then_some(slots[operand]));
            }
            if !is_lasting[wire(output)] {
                slots[wire(output)] = free.pop().unwrap_or(count);
                count = count.max(slots[wire(output)] + 1);
            }
            Some(Step { output: slots[wire(output)], condition: slots[wire(condition)], choices })
        };
        let stages = stages.into_iter().map(|stage| gates(&stage).iter().filter_map(&mut step).collect());
        let (stages, mut shown) = (stages.collect(), vec![NO_SLOT; wires]);
        visible.iter().chain(&[0]).for_each(|&it| shown[wire(it)] = slots[wire(it)]);
        Ok(Program { stages, slots: count as usize, visible: shown })
    }

    pub fn slot_of(&self, wire: u32) -> Option<u32> {
        self.visible.get(wire as usize).copied().filter(|&slot| slot != NO_SLOT)
    }

    /// The size of the program and its slots, if a value has so many words.
    pub fn bytes(&self, words: usize) -> usize {
        let steps: usize = self.stages.iter().map(|it| size_of_val(it) + size_of_val(&it[..])).sum();
        steps + size_of_val(&self.visible[..]) + 8 * words * self.slots
    }
}

fn gates(stage: &[u32]) -> &[[u32; 4]] {
    stage.as_chunks().0
}

/// How often each wire is read by a gate whose own output is read. To be visible counts as a read.
fn count_reads(stages: &[Vec<u32>], visible: &[u32], wires: usize) -> Vec<u32> {
    let (mut reads, mut writes) = (vec![0; wires], vec![0u8; wires]);
    let all = || stages.iter().flat_map(|stage| gates(stage));
    all().flat_map(|gate| &gate[1..]).chain(visible).for_each(|&it| reads[wire(it)] += 1);
    all().for_each(|gate| writes[wire(gate[0])] = writes[wire(gate[0])].saturating_add(1));
    // A gate stays unless it is seen to be of no use here, so that every later pass agrees on which those are.
    let mut stays = vec![false; wires];
    for [output, operands @ ..] in all().rev() {
        stays[wire(*output)] = reads[wire(*output)] > 0 || writes[wire(*output)] > 1;
        operands.iter().filter(|_| !stays[wire(*output)]).for_each(|&it| reads[wire(it)] -= 1);
    }
    reads.iter_mut().zip(stays).for_each(|(reads, stays)| *reads = u32::from(stays).max(*reads));
    reads
}

/// Marks the wires that need a slot of their own: all but those that one gate writes, and later ones of its stage read.
fn find_lasting(stages: &[Vec<u32>], visible: &[u32], reads: &[u32]) -> Vec<bool> {
    let (mut is_lasting, mut writer) = (vec![false; reads.len()], vec![None; reads.len()]);
    visible.iter().chain(&[0]).for_each(|&it| is_lasting[wire(it)] = true);
    for (number, stage) in (0..=u16::MAX).zip(stages) {
        for [output, operands @ ..] in gates(stage).iter().filter(|gate| reads[wire(gate[0])] > 0) {
            operands.iter().for_each(|&it| is_lasting[wire(it)] |= writer[wire(it)] != Some(number));
            is_lasting[wire(*output)] |= writer[wire(*output)].replace(number).is_some();
        }
    }
    is_lasting
}
