// The constants, tuning parameters and switches of the cloud scheme, as one bundle of numbers.
#pragma once

#include <isotach/isotach.hpp>

namespace examples::microphysics {

/// A scan follows its fields' precision whatever `Real` is. A column kernel follows C++, and needs theirs.
template <class Real>
struct parameters {
    // The step
    Real dt = 3600;  ///< s

    // Constants of nature
    Real gravity = Real(9.80665);          ///< m/s^2
    Real r_dry = Real(287.06);             ///< The gas constant of dry air, J/kg/K
    Real r_vapour = Real(461.52);          ///< That of vapour
    Real epsilon = Real(0.62199);          ///< Their ratio
    Real cp = Real(1004.7);                ///< J/kg/K
    Real l_vaporisation = Real(2.5008e6);  ///< J/kg
    Real l_sublimation = Real(2.8345e6);   ///< J/kg
    Real t_melt = Real(273.16);            ///< K
    Real water_density = 1000;             ///< kg/m^3

    // Saturation, by Tetens' formula
    Real e_melt = Real(611.21);  ///< Pa, at the melting point
    Real liquid_a = Real(17.502);
    Real liquid_b = Real(32.19);  ///< K
    Real ice_a = Real(22.587);
    Real ice_b = Real(-0.7);              ///< K
    Real t_all_ice = Real(250.16);        ///< K; mixed cloud has no liquid below it
    Real t_homogeneous = Real(235.16);    ///< K; droplets freeze at once below it
    Real most_vapour = Real(0.5);         ///< The largest share of the pressure that vapour has
    Real nucleation_a = Real(2.583);      ///< Ice nucleates in clear air at a saturation of a - b T
    Real nucleation_b = Real(0.0048116);  ///< 1/K

    // What counts as nothing
    Real least_water = Real(1e-12);  ///< kg/kg
    Real least_cloud = Real(1e-8);   ///< kg/kg
    Real least_cover = Real(1e-5);
    Real tiny = Real(1e-20);  ///< Keeps a divisor from zero

    // Convection and turbulence
    Real least_updraught = Real(1e-7);  ///< kg/kg
    Real most_subsidence = 2;           ///< In layers a step
    Real erosion_rate = Real(3e-6);     ///< 1/s
    Real erosion_convective = 5;        ///< Its factor where there is convection
    Real erosion_mixing = Real(2e-7);   ///< Its growth with the diffusivity, 1/m^2

    // Condensation
    Real most_cooling = 5;               ///< K a step
    Real most_in_cloud = Real(5e-3);     ///< kg/kg
    Real critical_humidity = Real(0.8);  ///< New cloud forms above it
    Real critical_sigma = Real(0.8);     ///< Below this share of the surface pressure it grows towards 1
    Real critical_land = Real(0.03);     ///< How much lower it is over land
    Real nucleated_cover = Real(0.5);    ///< The share of clear air that supersaturation fills with cloud

    // Growth of ice from droplets
    Real nuclei_scale = 1000;  ///< 1/m^3
    Real nuclei_a = Real(12.96);
    Real nuclei_b = Real(0.639);
    Real crystal_mass = Real(1e-12);  ///< kg, at first
    Real crystal_shape = Real(7.8);
    Real crystal_power = Real(0.66667);
    Real conductivity = Real(0.024);  ///< W/m/K
    Real diffusivity = Real(2.21);    ///< Of vapour, times the pressure, Pa m^2/s
    Real top_cover = Real(0.01);      ///< A cloud's top is where the cover passes this
    Real top_depth = 500;             ///< m; nuclei are scarce this near to it
    Real top_nuclei = Real(0.1);      ///< The share that is left there
    Real table_start = 200;           ///< K, of the first entry of the table of habits

    // Fall speeds: a constant in m/s, or a (content / reference)^b where the content passes the reference
    Real ice_speed = Real(0.13);
    Real ice_reference = Real(1e-5);  ///< kg/m^3
    Real ice_speed_power = Real(0.16);
    Real rain_speed = 3;
    Real rain_reference = Real(1e-5);  ///< kg/m^3
    Real rain_speed_power = Real(0.2);
    Real snow_speed = Real(0.8);
    Real snow_reference = Real(1e-5);  ///< kg/m^3
    Real snow_speed_power = Real(0.06);
    Real reference_density = Real(1.2);  ///< kg/m^3
    Real most_speed_gain = 3;            ///< In thin air
    Real least_precipitation_cover = Real(0.1);
    Real overlap_length = 2000;  ///< m; cloud layers this far apart overlap mostly at random

    // Ice to snow
    Real aggregation_rate = Real(1e-3);       ///< 1/s
    Real aggregation_slope = Real(0.025);     ///< 1/K
    Real aggregation_threshold = Real(4e-5);  ///< kg/kg

    // Droplets to rain
    Real collision_threshold = Real(2e-6);  ///< kg/kg in cloud
    Real droplets_sea = 50;                 ///< 1/cm^3
    Real droplets_land = 300;               ///< 1/cm^3
    Real least_droplets = 10;               ///< 1/cm^3
    Real conversion_scale = 1350;           ///< 1/s
    Real conversion_water_power = Real(1.47);
    Real conversion_number_power = Real(-1.79);
    Real accretion_scale = 67;  ///< 1/s
    Real accretion_power = Real(1.15);
    Real simple_rate = Real(1.67e-4);    ///< 1/s
    Real simple_threshold = Real(4e-4);  ///< kg/kg
    Real simple_collection = 100;        ///< The gain from the root of the precipitation's flux
    Real most_rate = 50;                 ///< Of any implicit process, in one step

    // Riming
    Real riming_scale = Real(0.35);  ///< 1/s
    Real riming_power = Real(0.8);
    Real riming_threshold = Real(2e-7);  ///< kg/kg

    // Melting and freezing
    Real melting_time = 7200;          ///< s
    Real freezing_scale = Real(2e-4);  ///< 1/s
    Real freezing_slope = Real(0.66);  ///< 1/K
    Real freezing_power = Real(0.75);
    Real most_supercooling = 30;  ///< K

    // Evaporation of what falls
    Real evaporation_humidity = Real(0.85);  ///< It stops here under a small cover
    Real bulb_tolerance = Real(1e-3);        ///< K
    Real rain_evaporation = Real(1.6e-3);    ///< 1/s
    Real rain_evaporation_power = Real(0.65);
    Real snow_sublimation = Real(9e-4);  ///< 1/s
    Real snow_sublimation_power = Real(0.58);
    Real precipitation_reference = Real(1e-4);  ///< kg/m^3
    Real cover_loss = Real(0.7);                ///< How the cover shrinks with what evaporates

    // Radii for the radiation, in m
    Real droplet_spread = Real(0.75);  ///< The cube of the mean over the effective radius
    Real radius_power = Real(0.33333);
    Real least_droplet_radius = Real(4e-6);
    Real most_droplet_radius = Real(3e-5);
    Real crystal_radius = Real(7e-5);         ///< At the melting point
    Real crystal_radius_slope = Real(0.018);  ///< 1/K
    Real least_crystal_radius = Real(1.5e-5);

    // Switches
    bool ice_supersaturation = true;  ///< Clear air may be supersaturated over ice
    bool power_law_rain = true;       ///< Rain forms by power laws, or else by a threshold
    bool given_aerosol = true;        ///< Droplet numbers come from a field, or else from land and sea
    bool riming = true;               ///< Snow collects droplets
    bool variable_speeds = true;      ///< Fall speeds grow with the content

    ISOTACH_MEMBERS(dt, gravity, r_dry, r_vapour, epsilon, cp, l_vaporisation, l_sublimation, t_melt, water_density,
                    e_melt, liquid_a, liquid_b, ice_a, ice_b, t_all_ice, t_homogeneous, most_vapour, nucleation_a,
                    nucleation_b, least_water, least_cloud, least_cover, tiny, least_updraught, most_subsidence,
                    erosion_rate, erosion_convective, erosion_mixing, most_cooling, most_in_cloud, critical_humidity,
                    critical_sigma, critical_land, nucleated_cover, nuclei_scale, nuclei_a, nuclei_b, crystal_mass,
                    crystal_shape, crystal_power, conductivity, diffusivity, top_cover, top_depth, top_nuclei,
                    table_start, ice_speed, ice_reference, ice_speed_power, rain_speed, rain_reference,
                    rain_speed_power, snow_speed, snow_reference, snow_speed_power, reference_density, most_speed_gain,
                    least_precipitation_cover, overlap_length, aggregation_rate, aggregation_slope,
                    aggregation_threshold, collision_threshold, droplets_sea, droplets_land, least_droplets,
                    conversion_scale, conversion_water_power, conversion_number_power, accretion_scale, accretion_power,
                    simple_rate, simple_threshold, simple_collection, most_rate, riming_scale, riming_power,
                    riming_threshold, melting_time, freezing_scale, freezing_slope, freezing_power, most_supercooling,
                    evaporation_humidity, bulb_tolerance, rain_evaporation, rain_evaporation_power, snow_sublimation,
                    snow_sublimation_power, precipitation_reference, cover_loss, droplet_spread, radius_power,
                    least_droplet_radius, most_droplet_radius, crystal_radius, crystal_radius_slope,
                    least_crystal_radius, ice_supersaturation, power_law_rain, given_aerosol, riming, variable_speeds);
};

}  // namespace examples::microphysics
