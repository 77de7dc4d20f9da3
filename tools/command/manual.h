// The man page. What it says of each subcommand comes from the grammar that --help prints, so the two cannot differ.
#pragma once

#include <string>

namespace CLI {
class App;
}

namespace plumbcl::tools {

std::string manPage(const CLI::App& app);

}  // namespace plumbcl::tools
