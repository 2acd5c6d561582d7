#include <string>

std::string verdict(bool right) { return right ? "right" : "wrong"; }
