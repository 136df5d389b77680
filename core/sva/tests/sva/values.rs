//! Values that a four-valued simulator cannot vouch for, and operands that do not suit.

use cairn_model::{Bv, Interpreter};
use cairn_sva::{ErrorKind, parse};

use crate::design::sample;

#[test]
fn fields_elements_and_words() {
    sample().assert_values(&[
        ("packet.data[6:4]", "3'h4"),
        ("packet.tag < 0", "1'h1"),
        ("packet[11:8] < 0", "1'h0"),
        ("lanes[i]", "8'h33"),
        ("lanes[1:0]", "16'h2211"),
        ("lanes[i -: 2]", "16'h3322"),
        ("queue[i]", "8'h11"),
        ("memory[4]", "8'h10"),
        ("memory[i + 7][2:0]", "3'h5"),
        ("grid[1][i]", "8'h15"),
        ("{a, s}[5:2]", "4'h7"),
        ("$bits(memory)", "32'h30"),
    ]);
}

#[test]
fn where_the_language_gives_x_the_value_is_zero() {
    sample().assert_values(&[
        ("a / (i - 2'd2)", "8'h0"),
        ("a % (i - 2'd2)", "8'h0"),
        ("a[a]", "1'h0"),
        ("a[s]", "1'h0"),
        ("a[i + 5 +: 4]", "4'h1"),
        ("a[i -: 4]", "4'ha"),
        ("a[s +: 4]", "4'h8"),
        ("up[i + 5 +: 4]", "4'h8"),
        ("memory[i]", "8'h0"),
        ("memory[i + 8]", "8'h0"),
        ("grid[0][i + 1]", "8'h0"),
        ("0 ** -1", "32'h0"),
    ]);
}

#[test]
fn sets_wildcards_and_implications() {
    sample().assert_values(&[
        ("a inside {1, [8'ha0:8'ha5]}", "1'h1"),
        ("a inside {[$:164], [166:$]}", "1'h0"),
        ("s inside {[-4:0]}", "1'h1"),
        ("a inside {8'b1010_????}", "1'h1"),
        ("a ==? 'hx5", "1'h1"),
        ("a ==? 4'bx101", "1'h0"),
        ("a !=? 8'h?4", "1'h1"),
        ("!a -> 0", "1'h1"),
        ("a -> 0", "1'h0"),
        ("a <-> i", "1'h1"),
    ]);
}

#[test]
fn unsized_literals_and_powers() {
    sample().assert_values(&[
        ("4294967295", "33'hffffffff"),
        ("a ^ '1", "8'h5a"),
        ("2 ** i", "32'h4"),
        ("2 ** s", "32'h0"),
        ("-1 ** -3", "32'hffffffff"),
        ("8'hff ** -1", "8'h0"),
        ("{a, {0{i}}}", "8'ha5"),
    ]);
}

#[test]
fn a_condition_is_one_bit_and_a_measure_orders_as_unsigned() {
    let mut design = sample();
    let (model, symbols) = (&mut design.model, &design.symbols);
    let condition = parse("i").unwrap().condition(model, symbols).unwrap();
    let measures = ["s", "-s", "a"].map(|text| parse(text).unwrap().measure(model, symbols).unwrap());
    let mut run = Interpreter::at(model, &design.state);
    run.evaluate(&[]);
    assert_eq!(*run.value(condition).bv(), true.into());
    assert_eq!(
        measures.map(|node| run.value(node).bv().clone()),
        [Bv::new(4, 5), Bv::new(4, 11), Bv::new(8, 0xa5)]
    );
}

#[test]
fn operands_that_do_not_suit_are_refused() {
    let cases = [
        ("memory == 0", "select one word"),
        ("queue", "select one word"),
        ("grid[0]", "select one word"),
        ("a[8]", "outside the declared range [7:0]"),
        ("memory[3]", "outside the declared range [4:9]"),
        ("a[0:3]", "runs against"),
        ("a[i:0]", "must be constant"),
        ("a[0 +: i]", "must be constant"),
        ("a[0 +: 0]", "must be positive"),
        ("a.tag", "only a struct"),
        ("a == 8'hx", "two-valued"),
        ("{a, 1}", "needs a size"),
        ("{i{a}}", "must be constant"),
        ("{0{a}}", "replication by zero"),
        ("{-1{a}}", "must be positive"),
        ("a ** i", "constant exponent"),
    ];
    sample().assert_errors(ErrorKind::IllTyped, &cases);
}
