#include "mpi/tool/categories.hpp"

#include <array>
#include <numeric>

#include "mpi/tool/measures.hpp"

namespace weft {
namespace {

// The members of each sort are those with the lowest indices, so a count names them.
struct Category {
  std::string_view name;
  std::string_view help;
  std::size_t controls = 0;
  std::size_t measures = 0;
  std::size_t categories = 0;
  std::size_t events = 0;
};

constexpr std::array all_categories{
    Category{.name = "settings", .help = "The WEFT_* environment variables", .controls = settings.size()},
    Category{.name = "messages", .help = "The state of point-to-point messages", .measures = measures.size()},
    Category{.name = "weft", .help = "All of Weft MPI's variables", .categories = 2},
};

void list_members(int index, std::size_t Category::* count, std::span<int> indices) {
  const std::span<int> filled = indices.first(std::min(indices.size(), entry_at(all_categories, index).*count));
  std::iota(filled.begin(), filled.end(), 0);
}

}  // namespace

std::size_t t_category_get_num(const Tools& /*tools*/) { return all_categories.size(); }

int t_category_get_index(const Tools& /*tools*/, std::string_view name) { return index_named(all_categories, name); }

void t_category_get_info(const Tools& /*tools*/, int index, WantedText name, WantedText description, int* controls,
                         int* variables, int* categories) {
  const Category& category = entry_at(all_categories, index);
  tell(name, category.name);
  tell(description, category.help);
  tell(controls, category.controls);
  tell(variables, category.measures);
  tell(categories, category.categories);
}

int t_category_get_num_events(const Tools& /*tools*/, int index) {
  return static_cast<int>(entry_at(all_categories, index).events);
}

void t_category_get_cvars(const Tools& /*tools*/, int index, std::span<int> indices) {
  list_members(index, &Category::controls, indices);
}

void t_category_get_pvars(const Tools& /*tools*/, int index, std::span<int> indices) {
  list_members(index, &Category::measures, indices);
}

void t_category_get_categories(const Tools& /*tools*/, int index, std::span<int> indices) {
  list_members(index, &Category::categories, indices);
}

void t_category_get_events(const Tools& /*tools*/, int index, std::span<int> indices) {
  list_members(index, &Category::events, indices);
}

}  // namespace weft
