//! Projects as engineers have them: bound properties, two clocks, SymbiYosys files and waveforms.

use crate::bench::{Bench, Hunt};
use crate::icarus;

/// For each warm-up design, the ports and the items of a module that stands for its immediate checks.
const CHECKERS: [(&str, &str, &str); 4] = [
    (
        "fifo_lap",
        "rst, push, pop, full, empty, leaving, input [63:0] rdata, picked_data",
        "default disable iff (rst);
         property never(x); not x; endproperty
         assume property (never(push && full));
         assume property (pop |-> !empty);
         a_data_intact: assert property (leaving |-> rdata == picked_data);",
    ),
    (
        "store_forward",
        "rst, store, load, input [63:0] addr, watch, load_data, expected",
        "default disable iff (rst);
         sequence watched; load ##0 addr == watch; endsequence
         assume property ($onehot0({store, load}) and addr[1:0] == 0);
         a_load_sees_last_store: assert property (watched |-> load_data == expected);",
    ),
    (
        "credit_leak",
        "rst, drained, can_send",
        "a_no_deadlock: assert property (disable iff (rst) drained && !can_send |-> 1'b0);",
    ),
    (
        "dma_retry",
        "rst_n, idle, bus_req, bus_ack",
        "default disable iff (!rst_n);
         assume property (if (bus_ack) bus_req);
         a_idle_releases_bus: assert property (bus_req[*1:3] |-> !idle);",
    ),
];

#[test]
fn the_warm_up_designs_fall_with_their_checks_in_a_bound_module() {
    for (name, ports, items) in CHECKERS {
        let bench = Bench::with_fixture(name);
        let original = std::fs::read_to_string(bench.path("top.sv")).unwrap();
        let bare = original.rsplit_once("always @(posedge clk)").unwrap().0;
        let names = ports.split(',').map(|port| port.rsplit(' ').next().unwrap());
        let connections: String = names.map(|name| format!(", .{name}({name})")).collect();
        let checker = format!(
            "module checks(input clk, {ports}); default clocking @(posedge clk); endclocking {items} endmodule
             bind top checks bound(.clk{connections});"
        );
        bench.write("top.sv", &format!("{bare}endmodule\n{checker}\n"));
        let mut hunt = bench.hunt(&["cairn.toml", "--budget", "240"]).confirmed();
        assert!(hunt.count("status", "confirmed-under-assumptions") >= 2, "{name}");

        // Icarus has the immediate checks.
        let label =
            hunt.result["assertion"]["name"].as_str().unwrap().strip_prefix("bound.").unwrap().to_string();
        let line = original.lines().position(|line| line.contains(&label)).unwrap() + 1;
        hunt.result["assertion"] = serde_json::json!({ "name": label, "at": format!("top.sv:{line}") });
        bench.write("top.sv", &original);
        icarus::fails_on_last_row(&bench, &hunt);
    }
}

/// `full` inverts one bit of the Gray code too few, which shows once the FIFO has filled.
pub const TWO_CLOCKS: &str = "
module top #(parameter BITS = 5, parameter [1:0] FLIP = 2'b10) (input wclk, input rclk, input wrst_n, input rrst_n, input push, input pop);
  logic [7:0] words[2**BITS], sent, expected;
  logic [BITS:0] wbin, rbin, wgray, rgray, wsync1, wsync2, rsync1, rsync2;
  wire full = wgray == (rsync2 ^ {FLIP, {BITS - 1{1'b0}}}), empty = rgray == wsync2;
  wire writes = push && !full, reads = pop && !empty;
  wire [BITS:0] wnext = wbin + writes, rnext = rbin + reads;
  always @(posedge wclk) if (writes) words[wbin[BITS-1:0]] <= sent;
  always @(posedge wclk or negedge wrst_n)
    if (!wrst_n) {wbin, wgray, rsync1, rsync2, sent} <= 0;
    else {wbin, wgray, rsync1, rsync2, sent} <= {wnext, wnext ^ wnext >> 1, rgray, rsync1, 8'(sent + writes)};
  always @(posedge rclk or negedge rrst_n)
    if (!rrst_n) {rbin, rgray, wsync1, wsync2, expected} <= 0;
    else {rbin, rgray, wsync1, wsync2, expected} <= {rnext, rnext ^ rnext >> 1, wgray, wsync1, 8'(expected + reads)};
  wire is_right = words[rbin[BITS-1:0]] == expected;
`ifdef FORMAL
  a_in_order: assert property (@(posedge rclk) disable iff (!rrst_n) reads |-> is_right);
`else
  always @(posedge rclk) if (rrst_n && reads && is_right !== 1) $display(\"wrong\");
`endif
endmodule
";

/// The rows of the stimulus at which Icarus prints, where in each the clocks change first.
fn printing_rows(bench: &Bench, hunt: &Hunt) -> Vec<usize> {
    let stimulus = hunt.file("stimulus.csv");
    let mut rows = stimulus.lines().map(|line| line.split(',').collect::<Vec<_>>());
    let ports = rows.next().unwrap();
    let step = |row: Vec<&str>| {
        let set = |range: std::ops::Range<usize>| {
            range.map(|at| format!("{} = {};", ports[at], row[at])).collect::<String>()
        };
        format!("{} #1 {} #1 $display;\n", set(0..2), set(2..ports.len()))
    };
    let steps: String = rows.map(step).collect();
    bench.write(
        "bench.sv",
        &format!("module bench; reg {}; top top(.*); initial begin {steps} end endmodule", ports.join(", ")),
    );
    bench.tool("iverilog", &["-g2012", "-o", "bench.vvp", "bench.sv", "top.sv"]);
    let printed = bench.tool("vvp", &["-n", "bench.vvp"]).replace("wrong\n", "wrong");
    printed.lines().enumerate().filter(|(_, line)| !line.is_empty()).map(|(row, _)| row).collect()
}

#[test]
fn a_bug_in_a_fifo_with_two_clocks_falls_whether_they_are_free_or_at_a_ratio() {
    let bench = Bench::with_file("top.sv", TWO_CLOCKS);
    for clocks in [&[][..], &["--clock", "wclk=4", "--clock", "rclk=6"]] {
        // A second reset of one side alone would be a much shorter failure.
        let flags = ["top.sv", "--budget", "240", "--reset", "!wrst_n", "--reset", "!rrst_n"];
        let hunt = bench.hunt(&[&flags, clocks].concat()).confirmed();
        assert!(hunt.file("stimulus.csv").starts_with("wclk,rclk,wrst_n,rrst_n,push,pop\n"));
        assert!(hunt.file("trace.vcd").contains(" rclk "));
        let cycles = hunt.result["cycles"].as_u64().unwrap() as usize;
        assert!(cycles > 64);
        assert_eq!(printing_rows(&bench, &hunt), [cycles - 1]);
    }
    let mixed = bench.hunt(&["top.sv", "--via", "@(posedge wclk) wbin == 3 ##1 rbin == 1", "--budget", "1"]);
    assert!(mixed.waypoints()[0].to_string().contains("another domain"), "{}", mixed.run.stdout);
}

/// The simulation counts to 200, and the failure needs a little more and then a key.
const ARMED: &str = "
module top(input clk, input rst, input tick, input [15:0] key);
  logic [15:0] count;
  logic armed;
  always @(posedge clk)
    if (rst) {count, armed} <= 0;
    else begin count <= count + 16'(tick); armed <= count == 16'd203 && key == 16'hc0de; end
  always @(posedge clk) if (!rst) a_calm : assert (!armed);
endmodule
";
const SIMULATION: &str = "
module simulation;
  logic clk = 0, rst = 1, tick = 0;
  logic [15:0] key = 0;
  top dut(.*);
  always #5 clk = !clk;
  initial begin
    $dumpfile(`FILE); $dumpvars;
    repeat (3) @(negedge clk);
    rst = 0;
    for (int i = 1; i <= 300; i++) begin tick = i % 3 != 0; key = 16'(i); @(negedge clk); end
    $finish;
  end
endmodule
";

fn goes_on_from(bench: &Bench, file: &str) {
    let hunt = bench.hunt(&["top.sv", "--from", file]).confirmed();
    let stimulus = hunt.file("stimulus.csv");
    let rows: Vec<Vec<_>> = stimulus
        .lines()
        .skip(1)
        .map(|row| row.split(',').map(|it| u32::from_str_radix(it, 16).unwrap()).collect())
        .collect();
    assert_eq!(rows[0][0], 1);
    assert!((1..=300).all(|at| rows[at as usize] == [0, u32::from(at % 3 != 0), at]), "{stimulus}");
    icarus::fails_on_last_row(bench, &hunt);
}

#[test]
fn a_hunt_goes_on_from_a_vcd_of_icarus() {
    let bench = Bench::with_file("top.sv", ARMED);
    bench.write("simulation.v", SIMULATION);
    bench.tool("iverilog", &["-g2012", "-DFILE=\"run.vcd\"", "-o", "run.vvp", "simulation.v", "top.sv"]);
    bench.tool("vvp", &["-n", "run.vvp"]);
    goes_on_from(&bench, "run.vcd");
}

#[test]
#[ignore = "slow"]
fn a_hunt_goes_on_from_an_fst_of_verilator() {
    let bench = Bench::with_file("top.sv", ARMED);
    bench.write("simulation.v", SIMULATION);
    // Its makefiles take no space in a path.
    let build = tempfile::tempdir().unwrap();
    ["top.sv", "simulation.v"]
        .iter()
        .for_each(|file| assert!(std::fs::copy(bench.path(file), build.path().join(file)).is_ok()));
    let script = "cd \"$1\" && verilator --binary --trace-fst -Wno-fatal -DFILE='\"run.fst\"' --top simulation \
                  -MAKEFLAGS 'CXX=c++ LINK=c++ AR=ar OPT_FAST=-O0 OPT_GLOBAL=-O0' -CFLAGS \"-I$CAIRN_TOOLS/include\" \
                  -LDFLAGS \"-L$CAIRN_TOOLS/lib -Wl,-rpath,$CAIRN_TOOLS/lib\" simulation.v top.sv && obj_dir/Vsimulation";
    bench.tool("sh", &["-c", script, "sh", build.path().to_str().unwrap()]);
    std::fs::copy(build.path().join("run.fst"), bench.path("run.fst")).unwrap();
    goes_on_from(&bench, "run.fst");
}

const JOB: &str = "[tasks]\nbmc\ncover\n\n[options]\nbmc: mode bmc\ncover: mode cover\n\n[engines]\nsmtbmc\n\n\
                   [script]\nread -formal my_top.v\nprep -top top\n\n[files]\nmy_top.v rtl/top.v\n";
const IDIOMS: &str = "`define LAST 8'd90
module top(input clk, input rst, input up);
  wire [7:0] pick = $anyconst;
  reg [7:0] count;
  reg f_past_valid = 0;
  initial assume (rst);
  always @(posedge clk) begin
    f_past_valid <= 1;
    count <= rst ? 0 : count + up;
    if (f_past_valid) a_low: assert (count != `LAST || pick != count);
    if (!$initstate) c_five: cover (count == 5 && $past(up));
  end
endmodule
";

#[test]
fn a_symbiyosys_job_gives_the_same_result_however_its_files_are_saved() {
    let untidy =
        |text: &str| format!("\u{feff}{}", text.replace("  ", "\t").replace('\n', " \r\n")).into_bytes();
    let mut results = Vec::new();
    for (job, rtl) in
        [(JOB.into(), IDIOMS.into()), (untidy(JOB), [untidy(IDIOMS), b"// caf\xe9\r\n\r\n".into()].concat())]
    {
        let bench = Bench::new();
        std::fs::create_dir(bench.path("rtl")).unwrap();
        [("my job.sby", job), ("rtl/top.v", rtl)]
            .into_iter()
            .for_each(|(name, bytes)| std::fs::write(bench.path(name), bytes).unwrap());
        bench.cairn(&["hunt", "my job.sby"]).says(2, "--task");
        let failure = bench.hunt(&["my job.sby", "--task", "bmc", "--baseline"]).confirmed();
        let cover = bench.hunt(&["my job.sby", "--task", "cover", "--baseline"]);
        assert_eq!((&failure.result["cycles"], &cover.target("c_five")["cycles"]), (&92.into(), &7.into()));
        bench.ok(&["verify", failure.dir(), "--sources", "."]);
        results.push((failure.file("stimulus.csv"), failure.result["assertion"].clone()));
    }
    assert_eq!(results[0], results[1]);
}
