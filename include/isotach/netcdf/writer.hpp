// Writing a file: a variable for each member, and a dimension with its coordinates for each set of indices.
// Nothing has the final name until `finish`.
#pragma once

#include <isotach/core/version.hpp>
#include <isotach/netcdf/format.hpp>
#include <isotach/netcdf/replacement.hpp>
#include <isotach/netcdf/state.hpp>

#include <cstddef>
#include <set>
#include <string>
#include <vector>

namespace isotach::detail::netcdf {

class file_writer {
public:
    file_writer(file_call const& call, kept_state const& state)
        : new_file_(call), file_(call), is_lone_(state.is_lone) {
        for (kept_member const& each : state.members) taken_.insert(each.name);
        if (is_lone_) taken_.insert(unnamed_variable);
        new_file_.reserve(spare_bytes);
        file_.check(file_.create(new_file_.partial()),
                    "NetCDF cannot start a file, as on a disk that is full or has no locks");
        file_.check(nc_set_fill(file_.id(), NC_NOFILL, nullptr));
        file_.check(nc_put_att_int(file_.id(), NC_GLOBAL, version_attribute, NC_INT, 1, &file_version));
        file_.put_text(NC_GLOBAL, "source", std::string("Isotach ") + version);
    }

    file_variable define(kept_member const& member, index_lists const& indices) {
        raw_array const& data = member.data;
        point<max_dimensions> const shape = slab_shape(indices, data.format);
        new_file_.reserve(bytes_for(data, indices, shape));
        file_variable made{-1, data.rank};
        int dimensions[max_dimensions]{};
        for (int axis = 0; axis < data.rank; ++axis) {
            made.axes[data.rank - 1 - axis] = axis;
            dimensions[data.rank - 1 - axis] = dimension_for(data.dimensions[axis], indices[axis]);
        }
        auto const define_as = [&](char const* name) {
            return nc_def_var(file_.id(), name, netcdf_type(data.format), data.rank, dimensions, &made.id);
        };
        bool const keeps_name = !is_lone_ || is_valid_name(member.name);
        file_.check(define_as(keeps_name ? member.name.c_str() : unnamed_variable),
                    "NetCDF does not take the name " + in_quotes(member.name));
        if (data.rank > 0) {
            file_.check(nc_def_var_chunking(file_.id(), made.id, NC_CHUNKED, made.part({{}, shape}).count));
            file_.check(nc_def_var_fletcher32(file_.id(), made.id, NC_FLETCHER32));
            file_.set_cache(made.id, 1);
        } else {
            // A number can have no checksum of its own, but shares that of its description if it is stored there.
            file_.check(nc_def_var_chunking(file_.id(), made.id, NC_COMPACT, nullptr));
        }
        if (!member.field_name.empty()) file_.put_text(made.id, "long_name", member.field_name);
        if (data.format.kind == number_kind::truth) file_.put_text(made.id, truth_attribute, "bool");
        return made;
    }

    void write(file_variable const& variable, raw_array const& slab) const {
        auto const part = variable.part(slab.bounds);
        file_.check(nc_put_vara(file_.id(), variable.id, part.start, part.count, slab.origin), write_failure);
    }

    void finish() {
        file_.check(file_.close(), write_failure);
        new_file_.finish();
    }

private:
    static constexpr char write_failure[] = "writing failed, as on a full disk";
    /// More than HDF5 needs to describe a variable.
    static constexpr double spare_bytes = 64 << 10;

    struct dimension {
        std::string name;
        index_list indices;
        int id;
    };

    /// At most. Chunks are stored whole, and what describes earlier variables may not have been written yet.
    double bytes_for(raw_array const& data, index_lists const& indices, point<max_dimensions> const& shape) {
        double chunks = 1, chunk_bytes = data.format.bytes, coordinates = 0;
        for (int axis = 0; axis < data.rank; ++axis) {
            chunks *= static_cast<double>(ceil_divide(indices[axis].count, shape[axis]));
            chunk_bytes *= static_cast<double>(shape[axis]);
            coordinates += 8 * static_cast<double>(indices[axis].count);
        }
        return chunks * (chunk_bytes + 256) + coordinates + spare_bytes + 4096.0 * static_cast<double>(taken_.size());
    }

    /// By NetCDF's own rules, which it shows only when something gets the name.
    bool is_valid_name(std::string const& name) const {
        int const status = nc_put_att_text(file_.id(), NC_GLOBAL, (name + "_").c_str(), 0, "");
        if (status == NC_NOERR) file_.check(nc_del_att(file_.id(), NC_GLOBAL, (name + "_").c_str()));
        return status == NC_NOERR && name.size() < NC_MAX_NAME - 16 && !name.starts_with('_') && !name.ends_with(' ');
    }

    /// The first of `i`, `i_2`, `i_3` and so on that has these indices, or is free.
    int dimension_for(std::string const& name, index_list const& indices) {
        for (dimension const& each : dimensions_)
            if (each.name == name && each.indices == indices) return each.id;
        std::string const stem = is_valid_name(name) ? name : "dimension";
        std::string own = stem;
        for (int n = 2; !taken_.insert(own).second; ++n) own = stem + "_" + std::to_string(n);
        int id = -1, coordinates = -1;
        file_.check(nc_def_dim(file_.id(), own.c_str(), static_cast<std::size_t>(indices.count), &id));
        file_.check(nc_def_var(file_.id(), own.c_str(), NC_INT64, 1, &id, &coordinates));
        file_.put_text(coordinates, dimension_attribute, name);
        std::vector<long long> some;
        for (std::size_t start = 0; start < static_cast<std::size_t>(indices.count); start += some.size()) {
            some.resize(min_of<std::size_t>(indices.count - start, 1 << 20));
            for (std::size_t n = 0; n < some.size(); ++n) some[n] = indices[static_cast<index>(start + n)];
            std::size_t const count = some.size();
            file_.check(nc_put_vara_longlong(file_.id(), coordinates, &start, &count, some.data()), write_failure);
        }
        return dimensions_.emplace_back(dimension{name, indices, id}).id;
    }

    replacement new_file_;
    netcdf_file file_;
    bool is_lone_;
    std::set<std::string> taken_;
    std::vector<dimension> dimensions_;
};

}  // namespace isotach::detail::netcdf
