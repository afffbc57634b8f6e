// Reading a file: finding each member's variable, and refusing unless it has that member's type and indices.
// Other programs may have written the file again, so nothing about it is taken for granted.
#pragma once

#include <isotach/netcdf/opening.hpp>
#include <isotach/netcdf/state.hpp>

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <vector>

namespace isotach::detail::netcdf {

class file_reader {
public:
    file_reader(file_call const& call, kept_state const& state) : call_(call), file_(call), is_lone_(state.is_lone) {
        open_saved(file_, call);
        int count = 0;
        file_.check(nc_inq_nvars(file_.id(), &count), damage);
        for (int id = 0; id < count; ++id) {
            char name[NC_MAX_NAME + 1]{};
            file_.check(nc_inq_varname(file_.id(), id, name), damage);
            if (!file_.has(id, dimension_attribute)) names_.emplace_back(name);
        }
        for (auto const& [list, length] : state.lists) {
            std::size_t stored = length;
            while (has_item(item_name(list, stored))) ++stored;
            if (stored > length)
                call.fail("its list " + in_quotes(list) + " has " + std::to_string(stored) +
                          " items, but the one to fill has " + std::to_string(length));
        }
    }

    /// The variable of a member whose ranks have `indices`.
    file_variable find(kept_member const& member, index_lists const& indices) {
        file_variable found{id_of(member.name), member.data.rank};
        require_format(member, found.id);
        std::vector<int> const ids = dimensions_of(found.id);
        std::string stored, own;
        axis_set seen = 0;
        for (int n = static_cast<int>(ids.size()) - 1; n >= 0; --n) {
            std::string const name = dimension_name_of(ids[n]);
            int const axis = axis_named(member.data.dimensions, name.c_str());
            if (n < max_dimensions) found.axes[n] = axis;
            seen |= only_axis(axis);
            stored += (stored.empty() ? "" : ", ") + name;
        }
        for (int axis = 0; axis < found.rank; ++axis)
            own += (axis > 0 ? ", " : "") + std::string(member.data.dimensions[axis]);
        if (std::ssize(ids) != found.rank || seen + 1 != 1U << found.rank)
            call_.fail("its " + in_quotes(member.name) + " has the dimensions (" + stored +
                       "), but the one to fill has (" + own + ")");
        for (int n = found.rank - 1; n >= 0; --n)
            require_indices(member, dimension_with(ids[n]), indices[found.axes[n]]);
        return found;
    }

    /// A slab that lasts until the next call. Reading tests the checksums.
    raw_array read(kept_member const& member, file_variable const& variable, box<max_dimensions> const& places) {
        slab_.resize(static_cast<std::size_t>(places.volume()) * member.data.format.bytes);
        auto const part = variable.part(places);
        file_.check(
            nc_get_vara(file_.id(), variable.id, part.start, part.count, slab_.data()),
            "the values of " + in_quotes(member.name) + " are damaged, or compressed in a way that this NetCDF lacks");
        return variable.laid_out(member.data.format, places, slab_.data());
    }

    /// Returns its indices. Chunks of other shapes than the slabs are read several times, so it gets the one cache.
    index_lists start_reading(file_variable const& variable) {
        if (cached_ >= 0) file_.set_cache(cached_, 1);
        cached_ = variable.rank > 0 ? variable.id : -1;
        if (cached_ >= 0) file_.set_cache(cached_, 128 << 20);
        index_lists indices = indices_of(raw_array{}.bounds);
        std::vector<int> const ids = dimensions_of(variable.id);
        for (int n = 0; n < variable.rank; ++n) indices[variable.axes[n]] = dimension_with(ids[n]).indices;
        return indices;
    }

    void verify(kept_member const& member, file_variable const& variable) {
        slab_list const slabs(start_reading(variable), member.data.format);
        for (index n = 0; n < slabs.size(); ++n) read(member, variable, slabs[n]);
    }

private:
    static constexpr char damage[] = "it is damaged";

    struct dimension {
        std::string name;
        index_list indices;
    };

    bool has_item(std::string const& item) const {
        return std::ranges::any_of(names_, [&](std::string const& name) { return name.starts_with(item); });
    }

    /// A lone field has its name by chance, as after a swap, so it takes a file's only member whatever that is called.
    int id_of(std::string const& name) const {
        int id = -1;
        char const* const wanted = is_lone_ && names_.size() == 1 ? names_[0].c_str() : name.c_str();
        if (nc_inq_varid(file_.id(), wanted, &id) == NC_NOERR && !file_.has(id, dimension_attribute)) return id;
        std::string all;
        for (std::size_t n = 0; n < names_.size() && all.size() < 600; ++n)
            all += (n > 0 ? ", " : "") + in_quotes(names_[n]);
        call_.fail("it has no member " + in_quotes(name) + "; it has " + (all.empty() ? "none" : all) +
                   (all.size() < 600 ? "" : ", ..."));
    }

    std::vector<int> dimensions_of(int variable) const {
        int rank = 0;
        file_.check(nc_inq_varndims(file_.id(), variable, &rank), damage);
        std::vector<int> ids(static_cast<std::size_t>(rank));
        file_.check(nc_inq_vardimid(file_.id(), variable, ids.data()), damage);
        return ids;
    }

    /// The name that `element_format` has for a variable's type.
    std::string type_of(int variable) const {
        nc_type type = NC_NAT;
        file_.check(nc_inq_vartype(file_.id(), variable, &type), damage);
        if (type == NC_BYTE && file_.text(variable, truth_attribute) == "bool") return "bool";
        for (number_kind const kind :
             {number_kind::signed_integer, number_kind::unsigned_integer, number_kind::floating})
            for (int const bytes : {4, 8, 2, 1})
                if (netcdf_type({kind, bytes}) == type) return element_format{kind, bytes}.name();
        return "no numbers";
    }

    void require_format(kept_member const& member, int variable) const {
        std::string const its = "its " + in_quotes(member.name);
        for (char const* const attribute :
             {"scale_factor", "add_offset", "_Unsigned", "_FillValue", "missing_value", "least_significant_digit",
              "_QuantizeBitGroomNumberOfSignificantDigits", "_QuantizeGranularBitRoundNumberOfSignificantDigits",
              "_QuantizeBitRoundNumberOfSignificantBits"}) {
            // xarray gives every real variable a fill value of NaN, which changes nothing.
            double const number = file_.number(variable, attribute).value_or(0);
            if (file_.has(variable, attribute) && number == number)
                call_.fail(its + " has the attribute " + attribute +
                           ", so the stored numbers are not its values; save it without that encoding");
        }
        if (std::string const stored = type_of(variable); stored != member.data.format.name())
            call_.fail(its + " holds " + stored + ", but the one to fill holds " + member.data.format.name());
    }

    /// That of the fields, which its coordinates have as an attribute.
    std::string dimension_name_of(int id) const {
        char name[NC_MAX_NAME + 1]{};
        int variable = -1;
        file_.check(nc_inq_dimname(file_.id(), id, name), damage);
        bool const has_coordinates = nc_inq_varid(file_.id(), name, &variable) == NC_NOERR;
        return has_coordinates && file_.has(variable, dimension_attribute) ? file_.text(variable, dimension_attribute)
                                                                           : name;
    }

    dimension const& dimension_with(int id) {
        if (auto const known = dimensions_.find(id); known != dimensions_.end()) return known->second;
        char name[NC_MAX_NAME + 1]{};
        std::size_t length = 0;
        int variable = -1;
        file_.check(nc_inq_dim(file_.id(), id, name, &length), damage);
        if (nc_inq_varid(file_.id(), name, &variable) != NC_NOERR || dimensions_of(variable) != std::vector{id} ||
            type_of(variable).find("int") == std::string::npos)
            call_.fail("its dimension " + std::string(name) + " has no integer coordinates, which give its bounds");
        std::vector<index> indices(length);
        if (length > 0)
            file_.check(nc_get_var_longlong(file_.id(), variable, reinterpret_cast<long long*>(indices.data())),
                        damage);
        if (std::ranges::any_of(indices, [](index n) { return n < -largest_index || n > largest_index; }))
            call_.fail("the coordinates of its dimension " + std::string(name) + " are damaged");
        return dimensions_[id] = {dimension_name_of(id), index_list::of(std::move(indices))};
    }

    void require_indices(kept_member const& member, dimension const& stored, index_list const& own) const {
        if (stored.indices == own) return;
        call_.fail("its " + in_quotes(member.name) + " has other bounds: " + stored.indices.spelled() + " along " +
                   stored.name + ", where the one to fill has " +
                   (own.spelled() == stored.indices.spelled() ? "other " : "") + own.spelled());
    }

    file_call const& call_;
    netcdf_file file_;
    bool is_lone_;
    std::vector<std::string> names_;  // Of the variables that are no coordinates.
    std::map<int, dimension> dimensions_;
    std::vector<std::byte> slab_;
    int cached_ = -1;
};

}  // namespace isotach::detail::netcdf
