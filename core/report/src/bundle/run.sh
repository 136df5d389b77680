#!/bin/sh
# Runs what it can of this result, and says what it ran. README.md tells more.
# usage: ./run [--target NAME] [FOLDER OF CHANGED SOURCES]
set -u
CDPATH=
here=$(cd -- "$(dirname -- "$0")" && pwd) || exit 2
trace=$here
if [ "${1-}" = --target ]; then
    trace=$here/targets/${2-}
    [ -f "$trace/testbench.sv" ] || { echo "--target needs the name of a folder in targets/" >&2; exit 2; }
    shift 2
fi
[ $# -le 1 ] && [ -d "${1-$here/sources}" ] || { echo "usage: ./run [--target NAME] [FOLDER OF CHANGED SOURCES]" >&2; exit 2; }
sources=$(cd -- "${1-$here/sources}" && pwd) || exit 2
changed=$#
work=$(mktemp -d) || exit 2
trap 'cd / && rm -rf "$work"' EXIT
trap 'exit 2' HUP INT TERM
cd "$work" || exit 2

ran= failed= illegal= missed=
note() {
    case $1 in
    0) ran=1 ;;
    1) ran=1 failed=1 ;;
    3) ran=1 illegal=1 ;;
    4) ran=1 missed=1 ;;
    esac
}
has() { command -v "$1" >/dev/null 2>&1; }
quote() { head -n 8 | tr -d '\000-\010\013-\037\177' | sed 's/^/    /'; }

# Reads what a simulator has printed. A message names a line, and that line's text tells what has failed, so that
# it does not matter if a change has moved the line. The message's scope tells in which instance.
judge() {
    SIMULATOR=$1 CHANGED=$changed ORIGINAL=$here/sources EXPECTED=$trace/expected.txt awk '
    function has(text, words) { return text ~ "(^|[^A-Za-z0-9_$])(" words ")([^A-Za-z0-9_$]|$)" }
    function assumes(text) { return has(text, "assume|restrict") || toupper(text) ~ /`[A-Z_]*ASSUME/ }
    function statement(file, number,    text, count, at) {
        if (!(file in known)) {
            known[file] = 1
            while ((getline text < file) > 0) {
                sub(/\/\/.*/, "", text); gsub(/[ \t\r]+/, " ", text); sub(/^ /, "", text); sub(/ $/, "", text)
                lines[file, ++count] = text
            }
        }
        if (lines[file, number] ~ /:$/) return lines[file, number] " " lines[file, number + 1]
        for (at = number; at > 0 && at > number - 6; at--) {
            if (at < number && lines[file, at] ~ /;$/) break
            if (!has(lines[file, at], "assert|assume|restrict") && lines[file, at] !~ /`/) continue
            return (lines[file, at - 1] ~ /:$/ ? lines[file, at - 1] " " : "") lines[file, at]
        }
        return lines[file, number]
    }
    # A check with no clock speaks after an edge, of the cycle that the edge begins.
    function is_combinational(file, number, text) {
        if (has(text, "property") || text ~ /`/) return 0
        for (; number > 0 && !has(lines[file, number], "module"); number--) {
            if (has(lines[file, number], "posedge|negedge|always_ff")) return 0
            if (has(lines[file, number], "always|always_comb|final")) return 1
        }
        return 0
    }
    # A scope as a path from the top module. Each tool names unnamed blocks in its own way, and nests more or fewer.
    function path(scope,    parts, count, at, found, last) {
        sub(/^(TOP\.)?cairn_testbench\.dut/, "", scope); gsub(/[\\ ]/, "", scope)
        count = split(scope, parts, ".")
        for (at = 1; at <= count; at++) {
            if (parts[at] ~ /^(unnamedblk[0-9_]+|\$unm_blk_[0-9]+|\$ivl_.*)?$/) continue
            sub(/^genblk0+/, "genblk", parts[at])
            found = found (last ~ /^genblk[0-9]+$/ && sub(/^genblk[0-9]+/, "", parts[at]) ? "" : ".") parts[at]
            last = parts[at] == "" ? last : parts[at]
        }
        return substr(found, 2)
    }
    function is_meant(scope) { return scope == "" || !("scope" in expected) || index(path(scope) ".", path(expected["scope"]) ".") == 1 }
    function finding(place, file, number, scope,    text, now) {
        text = statement(file, number)
        now = mark < 0 ? 0 : mark + is_combinational(file, number, text)
        if (now > cycle) return
        if (text == target && ("assertion" in expected) && is_meant(scope) && (!assumes(text) || now == last)) { shown = place; cycle = now }
        else if (assumes(text)) { broken = place (path(scope) == "" ? "" : " (" path(scope) ")"); cycle = now }
        else if (other == "") other = "another assertion (" place (path(scope) == "" ? "" : ", " path(scope)) ") fails in cycle " now
    }
    function say(words, code) { gsub(/[\001-\037\177]/, " ", words); print ENVIRON["SIMULATOR"] ": " words; exit code }
    BEGIN {
        while ((getline text < ENVIRON["EXPECTED"]) > 0) { key = text; sub(/ .*/, "", key); expected[key] = substr(text, length(key) + 2) }
        while ((getline text < "cairn.names") > 0) { key = text; sub(/ .*/, "", key); names[key] = substr(text, length(key) + 2) }
        target = statement(ENVIRON["ORIGINAL"] "/" expected["file"], expected["line"] + 0)
        # Nothing counts after `cycle`, which is that of the first finding once there is one.
        cycle = last = expected["cycle"] + 0
        mark = -1
    }
    # Icarus gives the scope on the line after the message.
    waiting {
        waiting = 0
        finding(place, file, number, match($0, /^ +Time: [0-9]+ +Scope: /) ? substr($0, RLENGTH + 1) : "")
    }
    /^cairn: cycle [0-9]+$/ { mark = $3 + 0; next }
    /^cairn: the stimulus is over$/ { is_over = 1 }
    sub(/^cairn: cannot set /, "") { unset = unset (unset == "" ? "" : ", ") $0; next }
    /Verilog \$stop/ || mark < 0 && last > 0 || mark > cycle { next }
    match($0, /^(ERROR|FATAL|\[[0-9]+\] %(Error|Fatal)): /) {
        place = substr($0, RLENGTH + 1)
        if (!match(place, /:[0-9]+:/)) next
        file = substr(place, 1, RSTART - 1); number = substr(place, RSTART + 1, RLENGTH - 2) + 0
        base = file; sub(/.*\//, "", base)
        place = (base in names ? names[base] : file) ":" number
        if (base in names) file = base
        if ($0 !~ /^\[/) waiting = 1
        else finding(place, file, number, match($0, /Assertion failed in [^:]*:/) ? substr($0, RSTART + 20, RLENGTH - 21) : "")
        next
    }
    NF && !/^(cairn: |- )/ { said = $0 }
    END {
        if (broken != "") say("the stimulus is no longer legal: it breaks the assumption at " broken " in cycle " cycle, 3)
        when = cycle == last ? ", as cairn found" : ", where cairn found cycle " last
        if (shown != "") say(expected["assertion"] " (" shown ") fails in cycle " cycle when (other == "" ? "" : "; " other), 1)
        lacks = expected["lacks"] (unset == "" ? "" : "; this simulator has no name for " unset ", whose first value the trace needs")
        if (other != "" && ("assertion" in expected) && ENVIRON["CHANGED"] == 0) say(other ", but " expected["assertion"] " does not" lacks, 1)
        if (other != "") say(other, 1)
        if (!is_over) say("the simulation stopped in cycle " (mark < 0 ? 0 : mark) ", before the stimulus was over" (said == "" ? "" : ": " said), 4)
        if ("cover" in expected) say("the stimulus is legal; simulators do not report covers, so see cycle " last " of the waveform", 0)
        if (ENVIRON["CHANGED"] == 0) say("the failure is NOT reproduced" (lacks == "" ? "; README.md tells what a testbench cannot do" : lacks), 4)
        if (unset != "") say("no failure, but this is not the trace of the hunt" lacks, 4)
        say("no failure in " last + 1 " cycles", 0)
    }'
}

with_icarus() { iverilog -g2012 -s cairn_testbench -o cairn.vvp "$@"; }

with_verilator() {
    if grep -q '^ *cairn_preset(' cairn.testbench.sv; then
        echo 'import "DPI-C" context function void cairn_preset(input int row);' >cairn.preset.sv
        cp "$here/preset.cpp" cairn.preset.cpp && cp "$trace/initial.txt" cairn.initial.txt || return
        set -- --vpi --public-flat-rw cairn.preset.cpp cairn.preset.sv "$@"
    fi
    verilator --binary --assert --timing -j 0 -Wno-fatal -Wno-lint -Wno-style -Wno-ENUMVALUE --top-module cairn_testbench \
        --Mdir cairn.build -o run -MAKEFLAGS 'OPT_FAST=-O0 OPT_GLOBAL=-O0' "$@"
}

# Rewrites each line of the testbench that sets a first value, and that the simulator has refused. Verilator gets the
# value through VPI, and Icarus goes without it. Fails if there is no such line.
reword() {
    COMPILER=$1 INITIAL=$trace/initial.txt awk '
    BEGIN {
        while ((getline text < "cairn.log") > 0)
            if (text !~ /[Ww]arning/ && match(text, /^(%Error[-A-Z]*: )?cairn\.testbench\.sv:[0-9]+/)) {
                text = substr(text, 1, RLENGTH); sub(/.*:/, "", text); refused[text + 0] = 1
            }
        while ((getline text < ENVIRON["INITIAL"]) > 0) { sub(/^[^ ]* /, "", text); names[++rows] = text }
    }
    (NR in refused) && /\/\/ initial\.txt:[0-9]+$/ {
        sub(/.*:/, ""); changed = 1
        if (ENVIRON["COMPILER"] == "with_verilator") print "    cairn_preset(" $0 ");"
        else { print "cairn: cannot set " names[$0 + 0] >> "cairn.unset"; print "" }
        next
    }
    1
    END { exit !changed }' cairn.testbench.sv >cairn.reworded && mv cairn.reworded cairn.testbench.sv
}

build() {
    compiler=$1
    shift
    cat "$trace/testbench.sv" >cairn.testbench.sv && : >cairn.unset && : >cairn.macros.sv || exit 2
    until "$compiler" cairn.testbench.sv cairn.macros.sv "$@" >cairn.log 2>&1; do
        # The sources lack a header that only a simulator's own macro includes. Without that macro, it reads what the hunt read.
        if [ ! -s cairn.macros.sv ] && grep -qi -e 'cannot find include file' -e 'include file .* not found' cairn.log; then
            printf '`undef VERILATOR\n`undef __ICARUS__\n' >cairn.macros.sv
        else
            reword "$compiler" || return
        fi
    done
}

# Says why a simulator could not build, from the first error in its log.
explain() {
    grep -i -e error -e sorry -e 'not found' -e 'no such file' cairn.log | grep -v -e '^ ' -e '^%Warning' -e ': warning: ' -e ' -[Ic] ' >cairn.errors
    [ -s cairn.errors ] || tail -n 8 cairn.log >cairn.errors
    place=$(sed -n '1s/^\(%Error[-A-Z]*: \)\{0,1\}\([^: ]*:[0-9][0-9]*\):.*/\2/p' cairn.errors)
    if [ "$1" = Verilator ] && [ -z "$place" ] && [ -f cairn.build/Vcairn_testbench.mk ]; then
        reason="it has read the design, but make or the C++ compiler failed"
    elif [ -z "$place" ]; then
        reason="it failed"
    elif [ "${place%:*}" = cairn.testbench.sv ]; then
        reason="it cannot connect the testbench to the design"
    elif [ "$1" != Verilator ] && sed -n "${place#*:}s,//.*,,;${place#*:}p" <"${place%:*}" | grep -Eq '(^|[^A-Za-z0-9_$])(property|sequence)($|[^A-Za-z0-9_$])'; then
        reason="it reads no concurrent assertions, which need Verilator 5"
    else
        reason="it cannot read the design"
    fi
    echo "$1: not run, since $reason. It says:"
    named <cairn.errors | quote
}

simulate() {
    # The simulators run in a folder of links, and get only plain names: they expand some characters in others.
    for entry in "$sources"/* "$sources"/.[!.]*; do [ ! -e "$entry" ] || ln -s "$entry" . || exit 2; done
    # A source that has the name of one of this script's own files must not be written through its link.
    rm -f cairn.testbench.sv cairn.macros.sv cairn.preset.* cairn.initial.txt cairn.reworded cairn.unset cairn.errors \
        cairn.log cairn.names cairn.libraries cairn.vvp cairn.build
    ln -s "$trace/stimulus.hex" cairn.stimulus.hex || exit 2
    set --
    : >cairn.names
    : >cairn.libraries
    number=1
    while IFS= read -r line; do
        kind=${line%% *} path=${line#* } link=cairn.$number.sv
        number=$((number + 1))
        if [ "$kind" != include ] && [ ! -f "$sources/$path" ]; then
            printf '%s has no %s\n' "$sources" "$path" | quote >&2
            exit 2
        fi
        ln -s "$sources/$path" "$link" || exit 2
        printf '%s %s\n' "$link" "$path" >>cairn.names
        case $kind in
        file) set -- "$@" "$link" ;;
        library) printf '%s %s\n' -v "$link" >>cairn.libraries ;;
        *) set -- "$@" "-I$link" ;;
        esac
    done <"$here/design.txt"
    [ ! -s cairn.libraries ] || set -- "$@" -f cairn.libraries
    if [ -f "$here/properties.sv" ]; then
        ln -s "$here/properties.sv" cairn.0.sv || exit 2
        echo "cairn.0.sv properties.sv" >>cairn.names
        set -- "$@" cairn.0.sv
    fi

    if ! has iverilog; then
        echo "Icarus Verilog: not run, since iverilog is not on the PATH"
    elif ! build with_icarus "$@"; then
        explain "Icarus Verilog"
    else
        { cat cairn.unset; vvp -n cairn.vvp +stimulus=cairn.stimulus.hex +marks 2>&1; } | judge "Icarus Verilog"
        note $?
    fi
    if ! has verilator; then
        echo "Verilator: not run, since verilator is not on the PATH"
    elif ! build with_verilator "$@"; then
        explain Verilator
    else
        cairn.build/run +stimulus=cairn.stimulus.hex +marks +verilator+error+limit+1000000000 2>&1 | judge Verilator
        note $?
    fi
}

# Puts the names of the sources in the place of the links.
named() {
    awk 'BEGIN { while ((getline text < "cairn.names") > 0) { key = text; sub(/ .*/, "", key); names[key] = substr(text, length(key) + 2) } }
    { sub(/cairn\.testbench\.sv/, "testbench.sv") }
    match($0, /cairn\.[0-9]+\.sv/) { $0 = substr($0, 1, RSTART - 1) names[substr($0, RSTART, RLENGTH)] substr($0, RSTART + RLENGTH) } 1'
}

solve() {
    for solver in z3 cvc5 bitwuzla none; do has $solver && break; done
    name=jobs/${1##*/}
    if [ "$changed" -gt 0 ]; then
        echo "$name: not checked, since it is about the sources as they were"
    elif [ $solver = none ]; then
        echo "$name: not checked, since none of z3, cvc5 and bitwuzla is on the PATH"
    else
        answers=$($solver "$1" 2>&1)
        if [ "$answers" = "$(printf 'unsat\nunsat')" ]; then
            echo "$name: $solver confirms the certificate"
            sed -n '1s/^; //p' "$1" | quote
            note 0
        else
            echo "$name: $solver does not confirm the certificate:"
            printf '%s\n' "$answers" | quote
            note 1
        fi
    fi
}

if [ -f "$trace/testbench.sv" ]; then
    simulate
    [ -n "$ran" ] || missed=1
elif [ -f "$here/expected.txt" ]; then
    sed -n 's/^no-testbench /No simulator was run, since /p' "$here/expected.txt"
fi
for certificate in "$here"/jobs/*.smt2; do [ ! -f "$certificate" ] || solve "$certificate"; done

[ -n "$ran" ] || { echo "Nothing was run."; exit 2; }
[ -z "$failed" ] || exit 1
[ -z "$missed" ] || exit 2
[ "$changed" -eq 0 ] || echo "That is one stimulus, and does not show that the bug is fixed."
[ -z "$illegal" ] || exit 3
