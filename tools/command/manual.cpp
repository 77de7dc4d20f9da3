#include "tools/command/manual.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <sstream>

namespace plumbcl::tools {
namespace {

constexpr const char* kOpening = R"(.TH PLUMBCL 1 "" "PlumbCL )" PLUMBCL_VERSION R"(" "User Commands"
.nh
.ad l
.SH NAME
plumbcl \- run, check and inspect OpenCL programs on the PlumbCL driver
.SH SYNOPSIS
.B plumbcl
.I COMMAND
.RI [ ARGUMENT ...]
.br
.B plumbcl
.RI [ COMMAND ]
.B \-\-help
.br
.B plumbcl \-\-version
.SH DESCRIPTION
PlumbCL is an OpenCL driver for x86\-64 CPUs.
Programs reach it through the system's ICD loader, and need no change.
This command uses the driver that was installed with it, whatever else is registered on the machine.
.SH COMMANDS
)";

constexpr const char* kClosing = R"(.SH EXIT STATUS
0 when all is well, 1 when the command found something wrong, and 2 when it could not do its job.
.B plumbcl run
has the program's own status.
.SH ENVIRONMENT
.TP
.B PLUMBCL_DEVICES
The devices to list, separated by commas:
.B cpu
(the default) and
.BR debug .
.TP
.B PLUMBCL_THREADS
How many threads run kernels. Default: what the affinity mask and the cgroup's quota allow.
.TP
.B PLUMBCL_LOG
.B error
says why each OpenCL call failed;
.B info
adds compiles and cache hits.
.TP
.B PLUMBCL_REPORT
A file to which findings are appended, a JSON object a line.
.TP
.B PLUMBCL_CACHE_DIR
The kernel cache.
.SH FILES
.TP
.I /etc/OpenCL/vendors/plumbcl.icd
Registers the driver with the loader.
.TP
.I ~/.cache/plumbcl
The kernel cache, unless
.B PLUMBCL_CACHE_DIR
or
.B XDG_CACHE_HOME
is set. It may be deleted at any time.
.SH SEE ALSO
.BR clinfo (1),
.BR libOpenCL (7)
.PP
The manual, with the other variables, is in
.I share/doc/plumbcl
under the installation's prefix.
)";

// One line of roff that prints just this text.
std::string escaped(const std::string& text) {
  std::string roff = "\\&";
  for (const char c : text) {
    switch (c) {
      case '\\': roff += "\\e"; break;
      case '-': roff += "\\-"; break;
      case '\'': roff += "\\(aq"; break;
      case '`': roff += "\\(ga"; break;
      default: roff += c;
    }
  }
  return roff;
}

std::string paragraph(const std::string& text) {
  std::string roff;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) roff.append(escaped(line)).append("\n.br\n");
  return roff;
}

void describe(const CLI::App& command, const std::string& parents, std::ostream& page) {
  const std::string name = parents + ' ' + command.get_name();
  page << ".SS " << escaped(name) << '\n' << paragraph(command.get_description());
  for (const CLI::Option* option : command.get_options()) {
    if (option == command.get_help_ptr() || option->get_group().empty()) continue;
    const CLI::Formatter help;
    page << ".TP\n\\fB" << escaped(help.make_option_name(option, option->get_positional())) << "\\fR"
         << escaped(help.make_option_opts(option)) << '\n'
         << paragraph(option->get_description());
  }
  if (!command.get_footer().empty()) page << ".PP\n" << paragraph(command.get_footer());
  for (const CLI::App* inner : command.get_subcommands({})) describe(*inner, name, page);
}

}  // namespace

std::string manPage(const CLI::App& app) {
  std::ostringstream page;
  page << kOpening;
  for (const CLI::App* command : app.get_subcommands({})) describe(*command, app.get_name(), page);
  page << kClosing;
  return page.str();
}

}  // namespace plumbcl::tools
