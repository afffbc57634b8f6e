// The generated entries' work on input that no valid Fortran program gives here: stale code, and a GPU's arrays.
#include <isotach/interop/fortran/driver.hpp>
#include <isotach/interop/fortran/entry.hpp>

#include <cstddef>
#include <string>
#include <vector>

#include "described.hpp"

/// It stands in for the module's own source.
std::vector<fortran_tests::fortran_routine> isotach::detail::routines_of(module_definition) {
    return {fortran_tests::described("f", in<double>("u", dims::i))};
}

namespace fortran_tests::entry {

using iso::detail::memory_place;

struct descriptor {
    void* base_addr;
    std::size_t elem_len = 8;
    int rank = 1, type = 0;
    struct {
        std::ptrdiff_t extent = 1, sm = 8;
    } dim[1]{};
};

struct old_module {
    using descriptor = entry::descriptor;
    static constexpr int character = 5;
    static constexpr iso::detail::module_definition define = nullptr;
    static void stop(char const* text, int) { ADD_FAILURE() << text; }
};

TEST(fortran_entry, refuses_entries_that_are_older_than_the_library) {
    double u = 0;
    descriptor array{&u};
    std::string message(200, ' ');
    descriptor const errmsg{message.data(), message.size(), 0, old_module::character};
    int stat = 0;
    iso::detail::fortran_entries<old_module>::call<1>("f", {{&array}},
                                                      {nullptr, nullptr, nullptr, nullptr, &stat, &errmsg});
    EXPECT_EQ(stat, 1);
    EXPECT_TRUE(says(message, "f: isotach: the C++ library no longer has this routine"));
}

double host, gpu_0, gpu_1, managed;

/// A machine whose current GPU is number 2.
memory_place find_place(void const* element, iso::detail::call_site) {
    if (element == &host) return {};
    if (element == nullptr || element == &managed) return {memory_place::kind::managed, 2};
    return {memory_place::kind::device, element == &gpu_0 ? 0 : 1};
}

/// Where a call of two arrays goes, or its refusal.
std::string outcome(descriptor u, descriptor v, bool has_stream = false, iso::detail::place_finder find = find_place) {
    fortran_routine called = described("f", iso::in<double>("u", i), iso::in<double>("v", i));
    called.find_place = find;
    called.has_gpu_code = true;
    void* const stream = &called;
    iso::detail::fortran_argument<descriptor> const arguments[] = {{&u}, {&v}};
    iso::detail::foreign_argument values[2]{};
    iso::detail::foreign_call call;
    call.arguments = values;
    try {
        iso::detail::read_call(called, arguments,
                               {nullptr, nullptr, nullptr, has_stream ? &stream : nullptr, nullptr, nullptr}, call);
    } catch (iso::error const& thrown) {
        return thrown.what();
    }
    EXPECT_EQ(call.stream, has_stream ? stream : nullptr);
    EXPECT_EQ(call.waits, !has_stream);
    if (call.spare_device >= 0) return "host, or " + std::to_string(call.spare_device);
    return call.device < 0 ? "host" : std::to_string(call.device);
}

TEST(fortran_entry, arrays_choose_the_processor) {
    descriptor const empty{&host, 8, 1, 0, {{-2, 0}}};
    EXPECT_EQ(outcome({&host}, {&host}), "host");
    EXPECT_EQ(outcome({&gpu_1}, {&gpu_1}), "1");
    EXPECT_EQ(outcome({&gpu_0}, {&gpu_0}, true), "0");
    EXPECT_EQ(outcome({&managed}, {&managed}), "host, or 2");
    EXPECT_EQ(outcome({&managed}, {&managed}, true), "2");
    EXPECT_EQ(outcome({&managed}, {&host}), "host");
    EXPECT_EQ(outcome({&gpu_1}, {&managed}), "1");
    EXPECT_EQ(outcome(empty, {&gpu_1}), "1");
    EXPECT_EQ(outcome(empty, empty), "host, or 2");
    EXPECT_EQ(outcome(empty, empty, true), "2");
}

TEST(fortran_entry, refuses_arrays_that_no_one_processor_reaches) {
    EXPECT_TRUE(says(outcome({&gpu_1}, {&host}), "\"v\" is on the host and \"u\" on GPU 1"));
    EXPECT_TRUE(says(outcome({&gpu_0}, {&gpu_1}), "\"u\" is on GPU 0 and \"v\" on GPU 1"));
    EXPECT_TRUE(says(outcome({&managed}, {&host}, true), "a stream needs arrays in device or managed memory"));
    descriptor const empty{nullptr, 8, 1, 0, {{0, 0}}};
    auto const without_gpu = [](void const*, iso::detail::call_site) { return memory_place{}; };
    EXPECT_TRUE(says(outcome(empty, empty, true, without_gpu), "CUDA finds none"));
}

TEST(fortran_entry, refuses_descriptors_without_elements_or_of_another_layout) {
    EXPECT_TRUE(says(outcome({&host}, {nullptr}), "\"v\" is not allocated"));
    EXPECT_TRUE(says(outcome({&host, 4}, {&host}), "ISO_Fortran_binding.h"));
    EXPECT_TRUE(says(outcome({&host, 8, 0}, {&host}), "ISO_Fortran_binding.h"));
}

// gfortran copies a component, and flang hands it over where it lies.
TEST(fortran_entry, refuses_components_of_packed_types) {
    double room[2] = {};
    EXPECT_TRUE(says(outcome({&host, 8, 1, 0, {{4, 12}}}, {&host}), "a multiple of 8 bytes apart; found 12 along i"));
    EXPECT_TRUE(says(outcome({reinterpret_cast<char*>(room) + 4}, {&host}), "\"u\" must be aligned to 8 bytes"));
    EXPECT_EQ(outcome({&host, 8, 1, 0, {{1, 12}}}, {&host}), "host");
}

TEST(fortran_entry, asks_the_driver_once_the_process_has_loaded_it) {
    auto const place = [](double value) { return iso::detail::ask_driver_for_place(&value, {}); };
    EXPECT_EQ(place(3).memory, memory_place::kind::host);
    ASSERT_NE(dlopen(ISOTACH_MOCK_DRIVER, RTLD_NOW), nullptr);
    EXPECT_EQ(place(3).memory, memory_place::kind::device);
    EXPECT_EQ(place(3).device, 3);
    EXPECT_EQ(place(-1).memory, memory_place::kind::host);
    EXPECT_EQ(place(-2).memory, memory_place::kind::host);
}

}  // namespace fortran_tests::entry
