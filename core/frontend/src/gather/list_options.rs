//! The simulators' options that say nothing about the design. Each table is in lower case, and a `*` ends a prefix.

/// Options that stand alone: for the language, messages, debugging, coverage, timing checks and the build.
const SWITCHES: &str = "\
    -sv --sv +sv -sv05compat -sv09compat -sv12compat -sv17compat -sverilog +v2k -v2k -v2k_generate -vlog01compat \
    -g1995 -g2001* -g2005* -g2009 -g2012 -gassertions -gsupported-assertions -gspecify -gno-specify -grelative-include \
    +systemverilogext+* +verilog2001ext+* +verilog1995ext+* +1364-* +1800-* -svinputport=* -disable_sem2009 \
    -mfcu* --single-unit +librescan +liborder +libverbose -libverbose --relative-includes -endlib \
    -timescale=* -override_timescale* -unit_timescale=* +timescale+* --timing --no-timing \
    +notimingcheck* -notimingcheck* +nospecify -nospecify +delay_mode_* +nowarn* +warn=* +lint=* +error+* -error=* \
    -suppress=* -wall -wno-* -wwarn-* -werror-* -wpedantic -wfuture-* -wimplicit -wportbind -wselect-range -wtimescale \
    -lint -pedanticerrors -permissive -source -hazards -q -quiet --quiet* -nologo -nc -notice -messages -status \
    -nocopyright -licqueue +vcs+lic+wait +vcs+flush+* -full64 -64bit -64 -32 -lca -kdb* -debug* +acc* +vpi* +cover* \
    -coverage_* -linedebug -incr -mupdate -mdir=* -elaborate -compile -clean -uvm -r \
    --assert --lint-only --cc -cc --sc --exe --build --binary --main --vpi --savable --autoflush --stats* --public* \
    --trace --trace-fst --trace-vcd --trace-saif --trace-structs --trace-params --trace-underscore --no-trace* \
    --coverage --coverage-line --coverage-toggle --coverage-user --coverage-expr --x-initial-edge --report-unoptflat \
    --hierarchical --flatten --bbox-sys --bbox-unsup --mmd --mp --no-decoration -o0 -o1 -o2 -o3 -fno-*";

/// Options of the same sorts that take the next word as their value.
const WITH_VALUE: &str = "\
    --mdir -mdir -cflags -ldflags -makeflags --prefix --mod-prefix --compiler --make --build-jobs -j --threads -o \
    --trace-depth --trace-threads --trace-max-array --trace-max-width --output-split --output-split-cfuncs \
    --unroll-count --unroll-stmts --inline-mult --converge-limit --error-limit --max-num-width --x-assign --x-initial \
    --default-language --language --std --compat --timescale --timescale-override -timescale \
    -assert -ntb_opts -cm -cm_dir -cm_name -cm_hier -access -nowarn -errormax -logfile -xmlibdirname -uvmhome \
    -sv_lib -sv_root -coverage -covfile -makelib -work -cuname -suppress -warning -note -error -modelsimini";

/// How many words after an option are its value, if the option can be ignored.
pub fn ignored(option: &str) -> Option<usize> {
    let option = option.to_lowercase();
    let is_option =
        |known: &str| known.strip_suffix('*').map_or(option == known, |it| option.starts_with(it));
    [SWITCHES, WITH_VALUE].into_iter().position(|table| table.split_whitespace().any(is_option))
}

/// Whether one simulator gives the option a value, and another none.
pub fn may_stand_alone(option: &str) -> bool {
    ["-assert", "-coverage"].contains(&option.to_lowercase().as_str())
}

/// Whether a word may be the value of an option that is ignored. A source or a macro must not be lost with it.
pub fn is_value(option: &str, word: &str) -> bool {
    let extension = word.rsplit_once('.').map(|(_, end)| end.to_lowercase());
    let is_source = extension.is_some_and(|it| super::RTL_EXTENSIONS.contains(&it.as_str()));
    let is_setting = word.starts_with("+define+") || word.starts_with("+incdir+");
    !(is_source || is_setting || word.starts_with(['-', '+']) && may_stand_alone(option))
}
