//! GTKWave's compressed waveforms, by way of fst-writer.

use std::io::Cursor;

use cairn_model::Bv;
use fst_writer::{
    FstBodyWriter, FstFileType, FstHeaderWriter, FstInfo, FstScopeType, FstSignalId, FstSignalType,
    FstVarDirection, FstVarType,
};

use super::waves::{Declaration, Dump};

/// The bytes of changes that are compressed as one block.
const BLOCK: usize = 16 << 20;
const IN_MEMORY: &str = "memory takes any bytes";

pub struct Fst {
    writer: FstBodyWriter<Cursor<Vec<u8>>>,
    /// The writer's id for each number.
    ids: Vec<Option<FstSignalId>>,
    digits: Vec<u8>,
}

impl Dump for Fst {
    fn new(header: &[Declaration]) -> Fst {
        let (version, date, file_type) = ("cairn".into(), String::new(), FstFileType::Verilog);
        let info = FstInfo { start_time: 0, timescale_exponent: -9, version, date, file_type };
        let (mut writer, mut ids) =
            (FstHeaderWriter::write_to_mem(&info).expect(IN_MEMORY), vec![None; header.len()]);
        for declaration in header {
            match declaration {
                Declaration::Scope(name) => writer.scope(fitted(name), "", FstScopeType::Module),
                Declaration::End => writer.up_scope(),
                Declaration::Signal { name, range, width, is_register, number } => {
                    let name =
                        range.iter().fold(fitted(name).to_string(), |name, range| format!("{name} {range}"));
                    let kind = if *is_register { FstVarType::Reg } else { FstVarType::Wire };
                    let id = writer.var(
                        name,
                        FstSignalType::bit_vec(*width),
                        kind,
                        FstVarDirection::Implicit,
                        ids[*number],
                    );
                    id.map(|id| ids[*number] = Some(id))
                }
            }
            .expect(IN_MEMORY);
        }
        Fst { writer: writer.finish().expect(IN_MEMORY), ids, digits: Vec::new() }
    }

    fn time(&mut self, time: usize) {
        if self.writer.size() > BLOCK {
            self.writer.flush().expect(IN_MEMORY);
        }
        self.writer.time_change(time as u64).expect("time goes on");
    }

    fn change(&mut self, number: usize, value: &Bv) {
        self.digits.clear();
        for low in (0..value.width()).step_by(64).rev() {
            let word = value.window(low);
            self.digits
                .extend((0..(value.width() - low).min(64)).rev().map(|bit| b'0' + (word >> bit & 1) as u8));
        }
        if let Some(id) = self.ids[number] {
            self.writer.signal_change(id, &self.digits).expect(IN_MEMORY);
        }
    }

    fn finish(self) -> Vec<u8> {
        self.writer.finish().expect(IN_MEMORY).into_inner()
    }
}

/// The end of a name of ASCII, which leaves room for a range in the 512 bytes that the format has.
fn fitted(name: &str) -> &str {
    &name[name.len().saturating_sub(448)..]
}
