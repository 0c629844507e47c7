/* Only what Intel's header of this name offers. */
int alt_putchar(int character);
int alt_putstr(const char *text);
