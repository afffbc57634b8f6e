// What the generator refuses, and what keeps a stale module from linking.
#include <isotach/interop/fortran/generator.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include "described.hpp"

namespace fortran_tests::generator {

std::string refusal(std::vector<fortran_routine> const& routines, std::string const& module = "dynamics") {
    try {
        iso::detail::require_fortran_module(module, routines, {"generate.cpp", 3});
        return "";
    } catch (iso::error const& thrown) {
        return thrown.what();
    }
}

auto array(std::string const& name) { return iso::in<double>(name, i, j); }

TEST(fortran_generator, refuses_names_that_are_too_long) {
    EXPECT_EQ(refusal({described(std::string(63, 'f'), array(std::string(57, 'u')))}, std::string(56, 'm')), "");
    EXPECT_TRUE(says(refusal({described(std::string(64, 'f'), array("u"))}), "model.cpp:7: isotach: a Fortran name"));
    EXPECT_TRUE(says(refusal({described("f", array(std::string(58, 'u')))}), "u_lower needs 64"));
    EXPECT_TRUE(says(refusal({described("f", array("u"))}, std::string(57, 'm')), "a module's name"));
}

TEST(fortran_generator, continues_lines_between_the_longest_names) {
    std::vector const routines{described(std::string(63, 'f'), iso::in<int>(std::string(63, 'n')), array("u"))};
    std::istringstream source(iso::detail::fortran_source("dynamics", routines).text());
    std::size_t longest = 0;
    for (std::string line; std::getline(source, line);) longest = std::max(longest, line.size());
    EXPECT_TRUE(longest > 63 && longest <= 132) << longest;
}

TEST(fortran_generator, offers_nothing_that_is_bound_to_c) {
    std::string const text = iso::detail::fortran_source("dynamics", {described("f", array("u"))}).text();
    EXPECT_TRUE(says(text, "public :: isotach_f_f_") && says(text, "subroutine isotach_c_f_"));
    for (char const* absent : {"public :: isotach_c_", "interface f", "_direct"}) EXPECT_FALSE(says(text, absent));
}

TEST(fortran_generator, refuses_names_that_fortran_confuses) {
    EXPECT_TRUE(says(refusal({described("f", array("t"), array("T"))}),
                     "the parameter \"T\" of f has the name of the parameter \"t\" of f"));
    EXPECT_TRUE(says(refusal({described("f", array("u")), described("F", array("u"))}), "the routine F has the name"));
    EXPECT_TRUE(says(refusal({described("f", array("F"))}), "its routine"));
    EXPECT_TRUE(says(refusal({described("Dynamics", array("u"))}), "the module"));
    EXPECT_TRUE(says(refusal({described("f", array("c_double"))}), "iso_c_binding"));
    EXPECT_TRUE(says(refusal({described("isotach_1", array("u"))}), "the generator's"));
    for (char const* name : {"first", "Last", "lower", "stream", "STAT", "errmsg"})
        EXPECT_TRUE(says(refusal({described("f", array(name))}), "an optional argument"));
    EXPECT_TRUE(says(refusal({described("f", array("u"), array("u_lower"))}), "the optional argument u_lower"));
    EXPECT_TRUE(says(refusal({described("f", array("u_lower"), array("u"))}), "the optional argument u_lower"));
    EXPECT_EQ(refusal({described("f", array("g"), iso::in<int>("n"), array("n_lower")), described("g", array("f"))}),
              "");
}

TEST(fortran_generator, refuses_a_module_without_a_name_or_a_routine) {
    for (char const* name : {"", "_m", "a b", "../m"})
        EXPECT_TRUE(says(refusal({described("f", array("u"))}, name), "a module's name"));
    EXPECT_TRUE(says(refusal({}), "needs a routine"));
}

TEST(fortran_generator, refuses_unsigned_types) {
    EXPECT_TRUE(says(refusal({described("f", iso::in<unsigned>("u", i))}), "\"u\" of f has a type that Fortran lacks"));
    EXPECT_TRUE(says(refusal({described("f", array("u"), iso::out<std::size_t>("n"))}), "\"n\" of f has a type"));
}

TEST(fortran_generator, takes_one_name_twice_only_if_fortran_can_choose) {
    auto const beside = [](auto const&... declared) {
        return refusal({described("f", array("u")), described("f", declared...)});
    };
    EXPECT_EQ(beside(iso::in<float>("u", i, j)), "");
    EXPECT_EQ(beside(iso::in<double>("u", i)), "");
    EXPECT_TRUE(says(beside(iso::out<double>("u", j, k)), "f was added before, at line 7"));
    EXPECT_TRUE(says(beside(iso::in<float>("v", i, j)), "the same parameters' names"));
    EXPECT_TRUE(says(beside(iso::in<float>("u", i, j), iso::in<int>("n")), "the same parameters' names"));
}

TEST(fortran_generator, any_change_of_a_signature_changes_its_symbol) {
    std::string const stem(40, 'f');
    std::vector const routines{described("f", array("u"), array("v")),
                               described("f", array("v"), array("u")),
                               described("f", array("u")),
                               described("f", iso::out<double>("u", i, j)),
                               described("f", iso::inout<double>("u", i, j)),
                               described("f", iso::in<float>("u", i, j)),
                               described("f", iso::in<std::int64_t>("u", i, j)),
                               described("f", iso::in<double>("u", j, i)),
                               described("f", iso::in<double>("u", i)),
                               described(stem + 'a', array("u")),
                               described(stem + 'b', array("u"))};
    // A caller links to the C entry, or to the first subroutine that the module contains.
    std::set<std::string> symbols;
    for (fortran_routine const& each : routines) {
        symbols.insert(iso::detail::symbol_of("dynamics", each));
        std::string const text = iso::detail::fortran_source("dynamics", {each}).text();
        std::size_t const start = text.find("subroutine", text.find("contains"));
        symbols.insert(text.substr(start, text.find('(', start) - start));
    }
    EXPECT_EQ(symbols.size(), 2 * routines.size());
}

}  // namespace fortran_tests::generator
