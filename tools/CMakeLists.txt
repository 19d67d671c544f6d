# load/  the load driver, `yearworm-load`
add_subdirectory(load)
