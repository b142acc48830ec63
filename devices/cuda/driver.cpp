#include "devices/cuda/driver.hpp"

#include <iterator>

#include "platform/cuda_driver.hpp"
#include "platform/text.hpp"

namespace weft::cuda {

#define WEFT_QUOTE(name) #name
#define WEFT_LOOK_UP(name) look_up(name, WEFT_QUOTE(name));

Driver::Driver(void* library) {
  const auto look_up = [&]<class Function>(Function*& function, const char* name) {
    function = reinterpret_cast<Function*>(function_in(library, name));
    if (function == nullptr) missing = name;
  };
  WEFT_CUDA_FUNCTIONS(WEFT_LOOK_UP)
}

void Driver::fail(CUresult result, const char* call) const {
  const char* name = nullptr;
  const char* meaning = nullptr;
  if (cuGetErrorName(result, &name) != CUDA_SUCCESS || cuGetErrorString(result, &meaning) != CUDA_SUCCESS) {
    throw Failure(text("CUDA's ", call, " failed with error ", static_cast<int>(result)));
  }
  throw Failure(text("CUDA's ", call, " failed with ", name, ": ", meaning));
}

std::optional<Allocation> Driver::allocation_at(const void* address) const {
  Allocation found;
  unsigned type = 0;
  // The driver's booleans are one or four bytes long.
  unsigned is_managed = 0;
  unsigned can_be_shared = 0;
  CUpointer_attribute attributes[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                      CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                      CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE,
                                      CU_POINTER_ATTRIBUTE_CONTEXT,
                                      CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                                      CU_POINTER_ATTRIBUTE_BUFFER_ID,
                                      CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                                      CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  void* places[] = {&type,         &is_managed, &can_be_shared, static_cast<void*>(&found.context),
                    &found.device, &found.id,   &found.start,   &found.bytes};
  // It fails for a driver that has not been started, or has ended, and then there is no such memory.
  const bool is_known =
      cuPointerGetAttributes != nullptr &&
      cuPointerGetAttributes(std::size(attributes), attributes, places, address_of(address)) == CUDA_SUCCESS;
  if (!is_known || (type != CU_MEMORYTYPE_DEVICE && is_managed == 0)) return std::nullopt;
  if (missing != nullptr) throw Failure(text("the CUDA driver is too old: it has no ", missing));
  found.can_be_shared = can_be_shared != 0 && is_managed == 0;
  return found;
}

}  // namespace weft::cuda
