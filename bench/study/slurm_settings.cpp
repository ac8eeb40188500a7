#include <fmt/format.h>

#include <gclab/bench/study/slurm_settings.hpp>
#include <gclab/core/flags/typography.hpp>

namespace gclab::bench::study {

std::vector<std::string> slurm_keys() {
  return {"account", "clusters",  "constraint", "exclude",     "mem", "nodelist",
          "options", "partition", "qos",        "reservation", "time"};
}

SlurmSettings slurm_settings(std::map<std::string, std::vector<Item>> values) {
  SlurmSettings settings;
  for (const auto& [key, items] : values) {
    if (key != "options" && key != "clusters")
      settings.options.push_back(fmt::format("--{}={}", key, items.front().text));
  }
  for (const Item& cluster : values["clusters"])
    settings.clusters += (settings.clusters.empty() ? "" : ",") + cluster.text;

  const std::vector<Item>& options = values["options"];
  for (auto option = options.begin(); option != options.end(); ++option) {
    checked_at(*option, [&] { detail::refuse_pasted(option->text); });
    const std::string& text = option->text;
    const std::string name = text.substr(0, text.starts_with("--") ? text.find_first_of("= ") : 2);
    if (name == "-M" || name == "--clusters" || name == "--cluster") {
      const std::size_t value = text.find_first_not_of("= ", name.size());
      if (value == std::string::npos && option + 1 == options.end())
        option->refuse(name + " needs a cluster");
      settings.clusters = value == std::string::npos ? (++option)->text : text.substr(value);
    } else if (!name.starts_with("--")) {
      option->refuse("write each of sbatch's options as --name or --name=value");
    } else if (name != "--wait" && name != "--quiet") {  // A sweep does both, and needs sbatch's answer.
      settings.options.push_back(text);
    }
  }
  return settings;
}

}  // namespace gclab::bench::study
