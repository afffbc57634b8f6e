isotach_add_suite(regression EVERYWHERE
    deep_chain.cpp
    diffusion.cpp
    empty_domain.cpp
    pressure_operator.cpp
    tracers.cpp
    vertical_advection.cpp
    weno.cpp)
