#include "platform/program/program_file.hpp"

#include <cstring>
#include <map>

#include "platform/posix/small_file.hpp"
#include "platform/program/imports.hpp"
#include "platform/program/posix/loaded.hpp"

namespace weft {

const KnownImports known_imports{
    .mpi_library = "libmpi_abi.so.1",
    .libraries =
        "libc.so.6 libm.so.6 libmvec.so.1 libstdc++.so.6 libgcc_s.so.1 libpthread.so.0 librt.so.1 libdl.so.2 "
        "ld-linux* ld64.so*",
    .stateless_libraries = "libm.so.6 libmvec.so.1 libgcc_s.so.1",
    .stateless =
        // Start-up and the compiler's own needs
    "__libc_start_main __gmon_start__ _ITM_* __cxa_finalize __stack_chk_fail __stack_chk_guard __tls_get_addr "
    "__errno_location __ctype_* __libc_single_threaded _dl_find_object dl_iterate_phdr _setjmp _longjmp "
    "__cxa_pure_virtual __pthread_key_create "
    // Variables that are constant, or that each instance has a copy of
    "stdin stdout stderr environ __environ _environ optind optarg opterr optopt "
    // Memory, text and numbers
    "posix_memalign memalign valloc reallocarray malloc_usable_size mmap munmap mremap madvise mprotect bcmp bcopy "
    "bzero explicit_bzero index rindex memccpy mempcpy memmem memrchr rawmemchr stpcpy stpncpy strcasecmp "
    "strncasecmp strcasestr strchrnul strlcpy strlcat strsep strtok_r strerror_r __xpg_strerror_r strsignal "
    "asprintf vasprintf qsort_r rand_r random_r srandom_r initstate_r drand48_r srand48_r erand48_r getrandom "
    "getentropy arc4random* ffs ffsl ffsll htonl htons ntohl ntohs basename __xpg_basename dirname fnmatch regcomp "
    "regexec regfree regerror __isnan* __isinf* __finite* copysign scalbn gettext "
    // Files
    "pread pwrite stat fstat lstat __xstat __fxstat __lxstat access mkdir rmdir "
    "unlink link symlink readlink realpath getcwd chmod fsync fdatasync ftruncate truncate mkdtemp "
    "readdir closedir fileno "
    // Facts about the machine
    "getenv secure_getenv gethostname uname sysconf getpagesize get_nprocs getauxval getuid geteuid getgid getegid "
    "getrlimit sched_getaffinity __sched_cpucount clock_getres localtime_r gmtime_r ctime_r asctime_r "
    "timegm strptime tzset "
    // With one thread, these touch only their arguments
    "pthread_once pthread_mutex_init pthread_mutex_destroy pthread_mutex_lock pthread_mutex_trylock "
    "pthread_mutex_unlock pthread_mutexattr_* pthread_rwlock_* pthread_self sigemptyset sigaddset",
    .revealing =
        "getpid getppid gettid sched_getcpu getrusage times signal __sysv_signal sigaction raise system popen "
        "pclose fdopen fmemopen backtrace* mallinfo* pthread_key_create pthread_key_delete pthread_getspecific "
        "pthread_setspecific pthread_cond_broadcast"
#if !defined(__x86_64__)
        // Only there does a switch carry the floating-point modes.
        " fesetround fesetenv feenableexcept"
#endif
};

namespace {

using Section = ElfW(Shdr);

class ElfReader {
 public:
  explicit ElfReader(const std::filesystem::path& path) : file_(path), header_(file_.one<ElfW(Ehdr)>(0)) {
    if (std::memcmp(header_.e_ident, ELFMAG, SELFMAG) != 0 || header_.e_shentsize != sizeof(Section))
      FileParts::reject();
    sections_ = file_.array<Section>(header_.e_shoff, header_.e_shnum);
  }

  ProgramFile read() const {
    ProgramFile program;
    for (const auto& entry : contents<ElfW(Dyn)>(section(SHT_DYNAMIC))) {
      if (entry.d_tag == DT_NEEDED) program.libraries.push_back(name_at(entry.d_un.d_val));
      if (entry.d_tag == DT_PREINIT_ARRAY || entry.d_tag == DT_TEXTREL) FileParts::reject();
    }
    for (const Section& next : sections_) {
      if ((next.sh_flags & SHF_WRITE) != 0) program.variable_bytes += next.sh_size;
    }
    add_imports(program.imports);
    return program;
  }

 private:
  const Section& section(std::uint32_t type) const {
    const auto found = std::ranges::find(sections_, type, &Section::sh_type);
    if (found == sections_.end()) FileParts::reject();
    return *found;
  }

  template <class T>
  std::vector<T> contents(const Section& of) const {
    return file_.array<T>(of.sh_offset, of.sh_size / sizeof(T));
  }

  std::string name_at(std::uint64_t offset) const {
    const std::size_t names = section(SHT_DYNSYM).sh_link;
    if (names >= sections_.size()) FileParts::reject();
    return file_.string(sections_[names].sh_offset + offset);
  }

  // A symbol's version tells which library it comes from.
  std::map<int, std::string> libraries_by_version() const {
    std::map<int, std::string> libraries;
    for (std::uint64_t place = section(SHT_GNU_verneed).sh_offset;;) {
      const auto need = file_.one<ElfW(Verneed)>(place);
      std::uint64_t detail = place + need.vn_aux;
      for (int left = need.vn_cnt; left > 0; --left) {
        const auto version = file_.one<ElfW(Vernaux)>(detail);
        libraries[version.vna_other] = name_at(need.vn_file);
        detail += version.vna_next;
      }
      if (need.vn_next == 0) return libraries;
      place += need.vn_next;
    }
  }

  // A library's variable that the linker has moved into the executable is defined there, and yet has a version.
  void add_imports(std::vector<ProgramFile::Symbol>& imports) const {
    std::map<int, std::string> libraries = libraries_by_version();
    const std::vector<Symbol> symbols = contents<Symbol>(section(SHT_DYNSYM));
    const auto versions = file_.array<ElfW(Versym)>(section(SHT_GNU_versym).sh_offset, symbols.size());
    for (std::size_t index = 1; index < symbols.size(); ++index) {
      const Symbol& symbol = symbols[index];
      const std::string name = name_at(symbol.st_name);
      const std::string& library = libraries[versions[index]];
      if (symbol.st_shndx == SHN_UNDEF || !library.empty()) {
        imports.push_back({name, library, ELF64_ST_TYPE(symbol.st_info) == STT_OBJECT});
      } else if (is_listed("malloc calloc realloc free _Znwm", name)) {
        // The libraries would get their memory from whichever instance is running.
        throw Unshareable("the program has its own memory allocator");
      }
    }
  }

  FileParts file_;
  ElfW(Ehdr) header_;
  std::vector<Section> sections_;
};

}  // namespace

ProgramFile read_program_file(const std::filesystem::path& executable) {
  if (!read_small_file("/etc/ld.so.preload").empty()) throw Unshareable("/etc/ld.so.preload adds libraries");
  return ElfReader(executable).read();
}

}  // namespace weft
