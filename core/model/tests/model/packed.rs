//! Packed traces against plain ones.

use cairn_model::btor2::witness;
use cairn_model::{Bv, LONG, Model, PackedTrace};

use crate::generate;
use crate::random::{Random, seeds};

#[test]
fn a_packed_trace_has_the_rows_and_the_witness_of_the_plain_one() {
    for seed in seeds(500) {
        let random = &mut Random(seed);
        let model = generate::model(random, &[2, 31, 63, 64, 65, 130], &[2], 4);
        let mut trace = generate::trace(random, &model, 6);
        trace.inputs =
            trace.inputs.into_iter().flat_map(|row| vec![row; 1 + random.below(3) as usize]).collect();
        let packed = PackedTrace::from(&trace);
        assert_eq!(packed.unpacked().as_ref(), Some(&trace), "seed {seed}");
        assert_eq!(witness::write_packed(&packed, 0), witness::write(&trace, 0), "seed {seed}");
        let cut = random.below(trace.inputs.len() as u32) as usize;
        assert_eq!(packed.inputs.row(cut), trace.inputs[cut], "seed {seed}");
        let mut joined = packed.inputs.slice(0..cut);
        joined.append(&packed.inputs, cut..trace.inputs.len());
        assert_eq!(joined, packed.inputs, "seed {seed}");
    }
}

#[test]
fn a_long_witness_has_counts_and_none_can_be_too_large() {
    let mut model = Model::default();
    model.add_input(2);
    let inputs = [([Bv::new(2, 1)], 1), ([Bv::new(2, 2)], LONG), ([Bv::zero(2)], 3)].into_iter().collect();
    let trace = PackedTrace { inputs, ..PackedTrace::default() };
    let text = witness::write_packed(&trace, 0);
    assert_eq!(text, "sat\nb0\n#0\n@0\n0 01\n@1\n0 10\n*1048576\n@1048577\n*3\n.\n");
    assert_eq!((witness::parse_packed(&text, &model).unwrap(), trace.unpacked()), (trace, None));
    for (count, words) in
        [("*0", "a count"), ("*x", "a count"), ("*268435457", "limit"), ("*2\n0 01", "ends with")]
    {
        let error = witness::parse_packed(&format!("sat\nb0\n@0\n{count}\n.\n"), &model).unwrap_err();
        assert!(error.message.contains(words), "{count}: {}", error.message);
    }
}
