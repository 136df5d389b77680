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

// Each tool numbers and nests unnamed blocks in its own way, so this leaves them out of a path.
static std::string without_unnamed(const std::string& path) {
    static const std::regex unnamed(R"(^TOP\.|\.(genblk|unnamedblk)[0-9_]+(?=[.\[]|$))");
    return std::regex_replace(path, unnamed, "");
}

// A variable in the scope with this very path, or else in the only scope whose path differs in unnamed blocks alone.
static vpiHandle find(const std::string& scope, const std::string& variable) {
    std::vector<std::string> alike;
    for (const auto& it : *Verilated::threadContextp()->scopeNameMap()) {
        const std::string path = it.second->name();
        if (!it.second->varFind(variable.c_str()) || without_unnamed(path) != without_unnamed(scope)) continue;
        alike.push_back(path);
        if (path != scope && path != "TOP." + scope) continue;
        alike = {path};
        break;
    }
    return alike.size() == 1 ? vpi_handle_by_name(&(alike[0] + "." + variable)[0], nullptr) : nullptr;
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
