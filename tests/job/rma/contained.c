/* Takes the place of the C library's call, and answers as a container does that denies access to other processes. */
#include <errno.h>
#include <sys/types.h>

ssize_t process_vm_readv(void) {
  errno = EPERM;
  return -1;
}
