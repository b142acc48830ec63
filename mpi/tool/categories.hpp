// The groups that the tool interface sorts its variables into. They never change.
#pragma once

#include <span>

#include "mpi/tool/tools.hpp"

namespace weft {

std::size_t t_category_get_num(const Tools& tools);
int t_category_get_index(const Tools& tools, std::string_view name);
void t_category_get_info(const Tools& tools, int index, WantedText name, WantedText description, int* controls,
                         int* variables, int* categories);
int t_category_get_num_events(const Tools& tools, int index);
inline int t_category_changed(const Tools& /*tools*/) { return 0; }

// Each fills as much of `indices` as it has members for.
void t_category_get_cvars(const Tools& tools, int index, std::span<int> indices);
void t_category_get_pvars(const Tools& tools, int index, std::span<int> indices);
void t_category_get_categories(const Tools& tools, int index, std::span<int> indices);
void t_category_get_events(const Tools& tools, int index, std::span<int> indices);

}  // namespace weft
