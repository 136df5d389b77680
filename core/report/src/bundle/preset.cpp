// Sets the first values that Verilator's testbench has no name for, such as those in an unnamed generate block.
// `run` builds it only if there are any. The values are in initial.txt: one on a line, with its name after it.

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <regex>
#include <string>
#include <vector>

#include "verilated.h"
#include "verilated_syms.h"
#include "vpi_user.h"

// Each tool numbers and nests unnamed blocks in its own way. So paths are compared whole, then without the blocks that
// lie directly in another, and last without any.
static const char* const IGNORED[] = {
    R"(^TOP\.())",
    R"(^TOP\.|(\.genblk[0-9]+)(?:\.genblk[0-9]+)+|\.unnamedblk[0-9_]+)",
    R"(^TOP\.()|\.(?:genblk|unnamedblk)[0-9_]+)",
};

// A variable in the one scope that the path can mean.
static vpiHandle find(const std::string& scope, const std::string& variable) {
    for (const char* ignored : IGNORED) {
        const std::regex pattern(ignored);
        const std::string wanted = std::regex_replace(scope, pattern, "$1");
        std::vector<std::string> found;
        for (const auto& it : *Verilated::threadContextp()->scopeNameMap()) {
            const std::string path = it.second->name();
            if (it.second->varFind(variable.c_str()) && std::regex_replace(path, pattern, "$1") == wanted) {
                found.push_back(path + "." + variable);
            }
        }
        if (found.size() == 1) return vpi_handle_by_name(&found[0][0], nullptr);
    }
    return nullptr;
}

// Follows selects such as `[2][0]`, where `[*]` stands for every element, and sets what they lead to.
static bool set(vpiHandle target, const std::string& selects, std::string value) {
    if (!target) return false;
    if (selects.empty()) {
        s_vpi_value given{vpiHexStrVal, {&value[0]}};
        vpi_put_value(target, &given, nullptr, vpiNoDelay);
        return !vpi_chk_error(nullptr);
    } else if (selects == "[*]") {
        const vpiHandle elements = vpi_get(vpiType, target) == vpiRegArray ? vpi_iterate(vpiReg, target) : nullptr;
        if (!elements) return set(target, "", value);
        while (const vpiHandle element = vpi_scan(elements)) {
            if (!set(element, selects, value)) return false;
        }
        return true;
    }
    const size_t end = selects.find(']');
    const bool is_index = selects.find_first_not_of("-0123456789", 1) == end;
    return is_index && set(vpi_handle_by_index(target, std::stoi(selects.substr(1))), selects.substr(end + 1), value);
}

extern "C" void cairn_preset(int row) {
    Verilated::threadContextp()->fatalOnVpiError(false);
    std::ifstream file("cairn.initial.txt");
    std::string value, name;
    while (row-- > 0) std::getline(file >> value >> std::ws, name);
    const std::string path = "cairn_testbench.dut." + name;
    const size_t dot = path.rfind('.'), select = std::min(path.find('[', dot), path.size());
    const vpiHandle variable = find(path.substr(0, dot), path.substr(dot + 1, select - dot - 1));
    if (!set(variable, path.substr(select), value)) std::printf("cairn: cannot set %s\n", name.c_str());
}
