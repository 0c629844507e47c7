#error "The operating system's generator, which the runner replaces"
