// What --report and --trace ask for, and how the page is to describe the job.
#pragma once

#include "tools/mpiexec/options.hpp"
#include "tools/report/reporter.hpp"

namespace weft::launch {

recording::Request report_request(const Options& options);

}  // namespace weft::launch
