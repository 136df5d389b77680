//! Drives a hunt's stimulus into the original RTL in Icarus Verilog.

use std::fmt::Write;

use crate::bench::{Bench, Hunt};

/// Checks that no assumption fails, and that the target is 1 on every row after reset but the last,
/// where it is 0. The design's top is `top`, its clock is `clk`, and its checks are in `top.sv`.
pub fn fails_on_last_row(bench: &Bench, hunt: &Hunt) {
    let stimulus = hunt.file("stimulus.csv");
    let mut lines = stimulus.lines().map(|line| line.split(',').collect::<Vec<_>>());
    let (ports, rows) = (lines.next().unwrap(), lines.collect::<Vec<_>>());
    assert_eq!(hunt.result["cycles"], rows.len());

    // `vvp` reports an X as it does a 0, so a second module shows the value of the assertion's expression.
    let source = std::fs::read_to_string(bench.path("top.sv")).unwrap();
    let label = format!("{} : assert ", hunt.result["assertion"]["name"].as_str().unwrap());
    let expression =
        source.split_once(&label).expect("the assertion is in top.sv").1.split_once(';').unwrap().0;
    let (body, _) = source.rsplit_once("endmodule").unwrap();
    let watched = format!("{body}  always @(posedge clk) $display(\"row %b\", {expression});\nendmodule\n");

    let mut bench_text = String::from("module bench;\n  reg clk = 0;\n");
    ports.iter().for_each(|port| writeln!(bench_text, "  reg [255:0] {port};").unwrap());
    let connections: String = ports.iter().map(|port| format!(", .{port}({port})")).collect();
    let parameters = hunt.result["parameters"].as_object().unwrap().iter();
    let parameters: Vec<_> =
        parameters.map(|(name, value)| format!(".{name}({})", value.as_str().unwrap())).collect();
    let parameters =
        if parameters.is_empty() { String::new() } else { format!("#({})", parameters.join(", ")) };
    writeln!(bench_text, "  top {parameters} top(.clk(clk){connections});\n  initial begin").unwrap();
    if hunt.out.join("initial.csv").exists() {
        for (signal, value) in
            hunt.file("initial.csv").lines().skip(1).map(|line| line.split_once(',').unwrap())
        {
            writeln!(bench_text, "    top.{signal} = 'h{value};").unwrap();
        }
    }
    for row in &rows {
        ports
            .iter()
            .zip(row)
            .for_each(|(port, value)| write!(bench_text, " {port} = 256'h{value};").unwrap());
        bench_text += " #1 clk = 1; #1 $display(\"tick\"); clk = 0;\n";
    }
    bench.write("bench.v", &(bench_text + "  end\nendmodule\n"));
    bench.write("watched.v", &watched);

    let names = std::fs::read_dir(bench.path(""))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let others: Vec<String> = names.filter(|name| name.ends_with(".sv") && name != "top.sv").collect();
    let simulate = |top: &str| {
        let files: Vec<&str> = others.iter().map(String::as_str).chain([top, "bench.v"]).collect();
        bench.tool("iverilog", &[&["-g2012", "-s", "bench", "-o", "bench.vvp"], &files[..]].concat());
        bench.tool("vvp", &["-n", "bench.vvp"])
    };

    let output = simulate("top.sv");
    let complaints: Vec<&str> = output.split_terminator("tick\n").collect();
    let (last, earlier) = complaints.split_last().unwrap();
    assert_eq!(complaints.len(), rows.len());
    assert_eq!(earlier.iter().enumerate().find(|(_, text)| !text.is_empty()), None, "a check fails early");
    let place = format!("ERROR: {}:", hunt.result["assertion"]["at"].as_str().unwrap());
    assert!(last.starts_with(&place) && last.matches("ERROR").count() == 1, "{place} is not all of: {last}");

    let output = simulate("watched.v");
    let values: String = output.lines().filter_map(|line| line.strip_prefix("row ")).skip(1).collect();
    assert_eq!(values, "1".repeat(rows.len() - 2) + "0");
}
