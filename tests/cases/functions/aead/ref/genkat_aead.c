#error "A submission's driver, which a glob must pass over"
