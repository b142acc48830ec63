#include "tools/mpiexec/remote_shell.hpp"

#include "platform/letter_case.hpp"
#include "platform/process.hpp"
#include "platform/text.hpp"
#include "tools/mpiexec/config_file.hpp"

namespace weft::launch {
namespace {

bool is_windows_path(std::string_view path) { return path.starts_with('\\') || path.find(':') == 1; }

bool is_plain(std::string_view path) {
  const std::string letters = text("abcdefghijklmnopqrstuvwxyz0123456789._-", is_windows_path(path) ? "\\:" : "/");
  // ssh gives a tilde to the shell as users expect.
  return lower_case(path.substr(path.starts_with("~/") ? 1 : 0)).find_first_not_of(letters) == std::string::npos;
}

std::string replaced(std::string whole, std::string_view part, std::string_view by) {
  for (std::size_t at = 0; (at = whole.find(part, at)) != std::string::npos; at += by.size()) {
    whole.replace(at, part.size(), by);
  }
  return whole;
}

std::string quoted_program(std::string path, Shell shell) {
  if (is_plain(path)) return path;
  // Every shell starts in the home folder.
  if (path.starts_with("~/")) path[0] = '.';
  // Nothing keeps cmd from expanding a variable within quotation marks.
  if (shell == Shell::cmd) return text('"', replaced(path, "%", "\"^%\""), '"');
  if (shell != Shell::powershell) return text('\'', replaced(path, "'", "'\\''"), '\'');
  // PowerShell takes the typographic single quotation marks for plain ones.
  for (const char* mark : {"'", "\xE2\x80\x98", "\xE2\x80\x99", "\xE2\x80\x9A", "\xE2\x80\x9B"}) {
    path = replaced(path, mark, text(mark, mark));
  }
  return text("& '", path, '\'');
}

std::vector<std::string> by_ssh(const Login& login, const std::string& line) {
  std::vector<std::string> command = words_in(login.ssh, " \t");
  // No terminal, which would alter the frames, and no display.
  if (command.empty()) command = {"ssh", "-T", "-x"};
  if (!login.host.login.empty()) command.insert(command.end(), {"-l", login.host.login});
  if (login.host.ssh_port != 0) command.insert(command.end(), {"-p", text(login.host.ssh_port)});
  command.insert(command.end(), {login.host.name, line});
  return command;
}

}  // namespace

Login login_for(const Host& host, const std::string& ssh) {
  if (host.prefix.empty()) return {host, to_utf8(own_executable()), ssh};
  const std::string prefix = host.prefix.substr(0, host.prefix.find_last_not_of("/\\") + 1);
  if (is_windows_path(prefix)) return {host, replaced(prefix, "/", "\\") + "\\bin\\mpiexec.exe", ssh};
  return {host, prefix + "/bin/mpiexec", ssh};
}

bool must_ask_for_shell(const Login& login) {
  return !login.host.is_allocated && login.host.shell == Shell::unknown && !is_plain(login.agent);
}

// PowerShell has this variable, a POSIX shell does not, and cmd sees none.
std::vector<std::string> shell_question(const Login& login) { return by_ssh(login, "echo weft-shell=$ShellId"); }

Shell shell_that_answered(std::string_view output) {
  if (output.find("weft-shell=$ShellId") != std::string_view::npos) return Shell::cmd;
  return output.find("weft-shell=Microsoft") != std::string_view::npos ? Shell::powershell : Shell::posix;
}

std::vector<std::string> agent_command(const Login& login) {
  if (!login.host.is_allocated) {
    return by_ssh(login, text(quoted_program(login.agent, login.host.shell), ' ', agent_option));
  }
  // The agent gets all that the allocation has on its node, whatever else runs there.
  return {"srun",      "--nodes=1", "--ntasks=1",      "--nodelist=" + login.host.name,
          "--overlap", "--whole",   "--cpu-bind=none", "--mpi=none",
          login.agent, agent_option};
}

}  // namespace weft::launch
