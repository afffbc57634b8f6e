// The tuning file: its format, damage, links and permissions, and many writers at once.
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <csignal>
#include <functional>
#include <isotach/tuning/store.hpp>
#include <thread>

#include "tuning/files.hpp"

namespace tests::tuning_stores {

int flock_error = 0;

/// Replaces the C library's, to stand for a file system without it.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the library's names are reserved.
extern "C" int flock(int handle, int operation) noexcept {
    if (flock_error == 0) return static_cast<int>(syscall(SYS_flock, handle, operation));
    errno = flock_error;
    return -1;
}

using isotach::detail::tuning_document, isotach::detail::tuning_entry, isotach::detail::tuning_store;

struct store : with_tuning_file {
    std::string const sample = text_of(ISOTACH_TUNING_SAMPLE);

    ~store() override { flock_error = 0; }

    void write_from_many_processes_and_threads();
    long files() const { return std::distance(fs::directory_iterator(folder), {}); }
};

std::vector<tuning_entry> in_sample() {
    return {{{0x0123456789abcdef, "AMD EPYC 7R13 Processor, fma3+avx2, 16 threads", {512, 384, 80}},
             "windowed",
             {256, 32},
             0xf00dfeed00c0ffee},
            {{0xffffffffffffffff, "NVIDIA H200", {5000000000, 1}}, "default", {0, 0}, 1},
            {{0x0123456789abcdef, "Größe \"8\", sse2, 1 thread", {7, 5}}, "inlined", {1 << 20, 0}, 2},
            {{0x0123456789abcdef, "NVIDIA H200", {7, 5}}, "stored", {128, 0}, 3}};
}

tuning_entry numbered(int n) { return {{std::uint64_t(n), "a \"device\"\n", {n + 1, 3}}, "stored", {n, 8}, 77}; }

/// Calls `work` in a process of its own.
pid_t start(std::function<bool()> const& work) {
    pid_t const child = fork();
    if (child == 0) _exit(work() ? 0 : 1);
    return child;
}

bool succeeds(pid_t child) {
    int status = -1;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

TEST_F(store, opens_all_of_version_1) {
    for (std::string const& text : {sample, as_on_windows(sample)}) {
        write(path, text);
        EXPECT_EQ(entries(), in_sample());
        for (tuning_entry const& each : in_sample()) EXPECT_EQ(tuning_store(path).find(each.key), each);
        EXPECT_EQ(text_of(path), text);
        EXPECT_EQ(files(), 1);
    }
}

TEST_F(store, matches_program_device_and_size_together) {
    write(path, sample);
    EXPECT_FALSE(tuning_store(path).find({0x0123456789abcdee, "NVIDIA H200", {7, 5}}));
    EXPECT_FALSE(tuning_store(path).find({0x0123456789abcdef, "NVIDIA H100", {7, 5}}));
    EXPECT_FALSE(tuning_store(path).find({0x0123456789abcdef, "NVIDIA H200", {5, 7}}));
    EXPECT_FALSE(tuning_store(path).find({0x0123456789abcdef, "NVIDIA H200", {7, 5, 1}}));
}

TEST_F(store, starts_from_no_file_or_a_blank_one) {
    EXPECT_FALSE(tuning_store(path).find(numbered(1).key));
    EXPECT_EQ(files(), 0);
    tuning_store(path).add(numbered(1), {"name", 1, 2});
    EXPECT_EQ(entries(), std::vector{numbered(1)});
    for (char const* blank : {"", "\n", "\xEF\xBB\xBF", "\xEF\xBB\xBF\r\n"}) {
        write(path, blank);
        tuning_store(path).add(numbered(2), {});
        EXPECT_EQ(entries(), std::vector{numbered(2)});
    }
}

TEST_F(store, adds_an_entry_and_keeps_all_else) {
    write(path, sample);
    tuning_store(path).add(numbered(10), {"name", 0.5, 0.75});
    auto expected = nlohmann::json::parse(sample);
    expected["entries"].push_back(nlohmann::json::parse(R"({"program": "000000000000000a", "device": "a \"device\"\n",
        "size": [11, 3], "placement": "stored", "tile": [10, 8], "plan": "000000000000004d", "name": "name",
        "seconds": 0.5, "default_seconds": 0.75})"));
    EXPECT_EQ(nlohmann::json::parse(text_of(path)).dump(), expected.dump());
}

TEST_F(store, gives_a_later_writer_the_earlier_ones_winner) {
    tuning_entry rival = numbered(1);
    rival.placement = "inlined";
    EXPECT_EQ(tuning_store(path).add(numbered(1), {}), numbered(1));
    EXPECT_EQ(tuning_store(path).add(rival, {}), numbered(1));
    EXPECT_EQ(entries().size(), 1U);
}

TEST_F(store, warns_once_of_damage_and_leaves_the_file_alone) {
    auto const check = [&](std::string const& text, std::string const& cause) {
        write(path, text);
        tuning_store file(path);
        EXPECT_FALSE(file.find(in_sample()[0].key)) << cause;
        EXPECT_FALSE(file.find(in_sample()[1].key)) << cause;
        file.add(numbered(1), {});
        EXPECT_FALSE(file.is_usable()) << cause;
        EXPECT_TRUE(warned_once(path, cause));
        EXPECT_TRUE(text_of(path) == text) << cause;
    };
    for (std::size_t length = 1; length + 1 < sample.size(); length += 7)
        check(sample.substr(0, length), "ends too early");
    check({"\xFF\xFE{\0}\0", 6}, "UTF-16");
    check("{]", "not JSON at byte 2");
    check(sample + "more", "not JSON at byte");
    check(sample + '\0' + "more", "not JSON at byte");
    check(sample + std::string(tuning_document::max_bytes, ' '), "larger than 4194304 bytes");
    for (char const* other : {"[]", "null", "{}", R"({"format": 1})"}) check(other, "no tuning file");
    char const* const edits[][3] = {
        {"isotach-tuning", "other", "no tuning file"},
        {"Größe", "Gr\xF6\xDF", "not JSON at byte"},
        {"0.00125", "1e999", "too large"},
        {"\"version\": 1", "\"version\": 2", "has version 2, and this release reads up to version 1"},
        {"\"version\": 1", "\"version\": 0", "\"version\" must be"},
        {"\"version\": 1", "\"version\": \"1\"", "\"version\" must be"},
        {"\"entries\"", "\"entry\"", "\"entries\" must be"},
        {"\"entries\": [", "\"entries\": [7,", "in entry 1, \"program\" must be"},
        {"\"FFFFFFFFFFFFFFFF\"", "255", "in entry 2, \"program\" must be"},
        {"FFFFFFFFFFFFFFFF", "-FFFFFFFFFFFFFFF", "in entry 2, \"program\" must be"},
        {"0000000000000002", "2", "in entry 3, \"plan\" must be"},
        {"\"NVIDIA H200\"", "null", "in entry 2, \"device\" must be"},
        {"\"stored\"", "[]", "in entry 4, \"placement\" must be"},
        {"[7, 5]", "[]", "in entry 3, \"size\" must be"},
        {"[7, 5]", "[7, 0]", "in entry 3, \"size\" must be"},
        {"[7, 5]", "[7.5, 5]", "in entry 3, \"size\" must be"},
        {"5000000000", "10000000000000000000", "in entry 2, \"size\" must be"},
        {"[128, 0]", "[128]", "in entry 4, \"tile\" must be"},
        {"[128, 0]", "[128, -1]", "in entry 4, \"tile\" must be"},
        {"1048576", "1048577", "in entry 3, \"tile\" must be"}};
    for (auto const& [old, with, cause] : edits) check(replaced(sample, old, with), cause);
    check(replaced(sample, "null", std::string(100000, '[') + std::string(100000, ']')), "nested more than 32 deep");
}

TEST_F(store, does_not_overwrite_a_file_that_was_damaged_after_it_was_read) {
    tuning_store file(path);
    file.add(numbered(1), {});
    write(path, "notes");
    EXPECT_EQ(file.add(numbered(2), {}), numbered(2));
    EXPECT_TRUE(warned_once(path, "not JSON"));
    EXPECT_EQ(text_of(path), "notes");
}

TEST_F(store, ignores_what_is_no_plain_file) {
    EXPECT_FALSE(tuning_store(folder).find({}));
    EXPECT_TRUE(warned_once(folder, "it is a folder"));
    ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
    EXPECT_FALSE(tuning_store(path).find({}));
    EXPECT_TRUE(warned_once(path, "no plain file"));
    fs::remove(path);
    fs::create_symlink("plans.json", path);
    EXPECT_FALSE(tuning_store(path).find({}));
    EXPECT_TRUE(warned_once(path, "symbolic links"));
}

TEST_F(store, keeps_links_and_permissions) {
    std::string const target = folder + "/shared/real.json";
    fs::create_directory(folder + "/shared");
    fs::create_symlink("real.json", folder + "/shared/link.json");
    fs::create_symlink("shared/link.json", path);
    tuning_store(path).add(numbered(1), {});
    fs::permissions(target, fs::perms(0660));
    tuning_store(path).add(numbered(2), {});
    tuning_store(target).add(numbered(3), {});
    EXPECT_TRUE(fs::is_symlink(path) && fs::is_symlink(folder + "/shared/link.json"));
    EXPECT_EQ(fs::status(target).permissions(), fs::perms(0660));
    EXPECT_EQ(entries().size(), 3U);
    EXPECT_FALSE(fs::exists(path + ".lock"));
}

TEST_F(store, warns_once_if_it_cannot_write) {
    tuning_store file(folder + "/missing/plans.json");
    for (int n = 0; n < 3; ++n) EXPECT_EQ(file.add(numbered(n), {}), numbered(n));
    EXPECT_TRUE(warned_once(file.path(), "No such file or directory"));
    EXPECT_TRUE(file.is_usable());

    write(path, sample);
    tuning_store(path).add(numbered(1), {std::string(tuning_document::max_bytes, 'x')});
    EXPECT_TRUE(warned_once(path, "would be larger"));
    EXPECT_EQ(text_of(path), sample);
}

TEST_F(store, reads_a_read_only_file_and_does_not_replace_it) {
    write(path, sample);
    fs::permissions(path, fs::perms(0444));
    fs::permissions(folder, fs::perms::all);
    EXPECT_TRUE(succeeds(start([&] {
        // Root may write any file.
        if (getuid() == 0 && setuid(65534) != 0) return false;
        tuning_store file(path);
        file.add(numbered(1), {});
        return warned_once(path, "Permission denied") && file.find(in_sample()[0].key);
    })));
    EXPECT_EQ(text_of(path), sample);
}

TEST_F(store, survives_a_write_that_stops_half_way) {
    write(path, sample);
    auto const write_little = [&](void (*at_the_limit)(int)) {
        rlimit const little{100, 100};
        rlimit const none{0, 0};
        setrlimit(RLIMIT_FSIZE, &little);
        setrlimit(RLIMIT_CORE, &none);
        std::signal(SIGXFSZ, at_the_limit);
        tuning_store(path).add(numbered(1), {});
        return bool(warned_once(path, "File too large"));
    };
    EXPECT_TRUE(succeeds(start([&] { return write_little(SIG_IGN); })));
    EXPECT_EQ(files(), 2);  // With the lock.
    EXPECT_FALSE(succeeds(start([&] { return write_little(SIG_DFL); })));
    EXPECT_EQ(text_of(path), sample);
    tuning_store(path).add(numbered(2), {});
    EXPECT_EQ(entries().back(), numbered(2));
}

void store::write_from_many_processes_and_threads() {
    int const processes = 8;
    int const each = 6;
    auto const add_and_read = [&](int first) {
        tuning_store file(path);
        for (int n = first; n < first + each; ++n) {
            file.add(numbered(n), {});
            if (file.find(numbered(first).key) != numbered(first)) _exit(1);
        }
    };
    std::vector<pid_t> children;
    children.reserve(processes);
    for (int n = 0; n < processes; ++n)
        children.push_back(start([&] {
            std::thread other([&] { add_and_read(2 * n * each); });
            add_and_read((2 * n + 1) * each);
            other.join();
            return remarks.empty();
        }));
    for (pid_t const child : children) EXPECT_TRUE(succeeds(child));

    auto const found = entries();
    EXPECT_EQ(found.size(), std::size_t{2} * processes * each);
    for (int n = 0; n < 2 * processes * each; ++n) EXPECT_EQ(std::count(found.begin(), found.end(), numbered(n)), 1);
    EXPECT_EQ(files(), 2);
}

TEST_F(store, loses_nothing_to_many_processes_and_threads) { write_from_many_processes_and_threads(); }

TEST_F(store, loses_nothing_without_flock) {
    flock_error = ENOSYS;
    write_from_many_processes_and_threads();
}

TEST_F(store, outlives_a_writer_that_died_without_flock) {
    flock_error = ENOLCK;
    fs::create_directory(path + ".lock.held");
    fs::last_write_time(path + ".lock.held", fs::file_time_type::clock::now() - std::chrono::hours(1));
    tuning_store(path).add(numbered(1), {});
    EXPECT_EQ(entries(), std::vector{numbered(1)});
    EXPECT_EQ(files(), 2);
}

}  // namespace tests::tuning_stores
