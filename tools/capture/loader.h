// Sees to it that a program meets an ICD loader that honours OPENCL_LAYERS.
//
// The CUDA toolkit's does not, nor does ocl-icd before 2.3. Another is then put first in both ways that a program
// may look: preloaded, for one that is linked with it, and on the library path, for one that calls dlopen. A loader
// that does honour layers is left alone, since another might list other platforms.
#pragma once

#include <string>
#include <vector>

namespace plumbcl::capture {

class LoaderChoice {
 public:
  // `own_folder` is searched for a better loader before the system's folders are.
  LoaderChoice(const std::string& program, const std::string& own_folder);
  LoaderChoice(const LoaderChoice&) = delete;
  LoaderChoice& operator=(const LoaderChoice&) = delete;
  ~LoaderChoice();

  // Changes this process's environment.
  void apply() const;

  // What apply() does, for the user. Empty if nothing.
  std::string notice() const;

  // What is known of the loader, for when no process started the layer.
  std::string diagnosis() const;

 private:
  std::string own_folder_;
  // Each may be empty: the program's own loader if it ignores layers, and one that does not.
  std::string unfit_;
  std::string fit_;
  // A temporary folder of links to `fit_`, if that is to replace `unfit_`.
  std::string links_;
};

}  // namespace plumbcl::capture
