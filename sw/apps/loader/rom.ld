/* The boot loader alone. The build defines ROM_BASE. */
ENTRY(_start)

SECTIONS
{
  .text ROM_BASE : { *(.text) }
}
