/* A library with a variable of its own. */
int count(void) {
  static int calls;
  return ++calls;
}
