#pragma once

// Just enough plotting for the examples: points, lines and contours, written as SVG.

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <iostream>
#include <limits>
#include <sstream>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace plot {

using Values = Eigen::VectorXd;

inline std::string escaped(const std::string& text) {
  std::string safe;
  for (const char c : text) {
    const bool special = c == '<' || c == '>' || c == '&' || c == '"';
    safe += special ? "&#" + std::to_string(int{c}) + ";" : std::string(1, c);
  }
  return safe;
}

/// Writes a file, and says so.
inline void write(const std::string& path, const std::string& text) {
  if (!(std::ofstream(path) << text << std::flush)) throw std::runtime_error("cannot write " + path);
  std::cout << "Wrote " << path << '\n';
}

/// An axis covers its data unless it is given limits.
struct Axis {
  std::string label;
  bool logarithmic = false;
  double lowest = std::numeric_limits<double>::infinity();
  double highest = -std::numeric_limits<double>::infinity();

  [[nodiscard]] double warp(double value) const { return logarithmic ? std::log10(std::max(value, 1e-300)) : value; }

  /// Ticks need a range that is neither empty nor lost in rounding.
  void widen_if_flat() {
    if (lowest > highest) lowest = highest = 1;
    lowest = std::clamp(lowest, logarithmic ? 1e-290 : -1e300, 1e300);
    highest = std::clamp(highest, lowest, 1e300);
    if (highest - lowest > std::max(1e-9 * std::abs(highest), 1e-290)) return;
    const double margin = std::abs(highest) > 1e-280 || logarithmic ? std::abs(highest) / 2 : 1;
    lowest -= margin;
    highest += margin;
  }

  /// Where a value lies, from 0 to 1, inside a small margin.
  [[nodiscard]] double share(double value) const {
    return 0.04 + 0.92 * (warp(value) - warp(lowest)) / (warp(highest) - warp(lowest));
  }

  [[nodiscard]] std::vector<double> ticks() const {
    const double rough = (warp(highest) - warp(lowest)) / 7;
    const double decade = std::pow(10, std::floor(std::log10(rough)));
    double step = 10 * decade;
    for (const double multiple : {5, 2, 1}) step = rough <= multiple * decade ? multiple * decade : step;
    if (logarithmic) step = std::ceil(step);
    std::vector<double> values;
    for (auto k = std::lround(std::ceil(warp(lowest) / step)); static_cast<double>(k) * step <= warp(highest) + 1e-9;
         ++k) {
      values.push_back(logarithmic ? std::pow(10, static_cast<double>(k) * step) : static_cast<double>(k) * step);
    }
    return values;
  }
};

class Plot {
 public:
  Plot(std::string title, Axis x, Axis y) : title_(std::move(title)), axes_{std::move(x), std::move(y)} {}

  Plot& points(const Values& x, const Values& y, const std::string& label = "") {
    return add({x, y, label, Kind::points});
  }
  Plot& line(const Values& x, const Values& y, const std::string& label = "") { return add({x, y, label, Kind::line}); }
  /// The outline of the region between two curves.
  Plot& band(const Values& x, const Values& lower, const Values& upper, const std::string& label) {
    const Eigen::Index size = 2 * x.size() + 1;
    return dashes((Values(size) << x, x.reverse(), x(0)).finished(),
                  (Values(size) << lower, upper.reverse(), lower(0)).finished(), label);
  }
  Plot& dashes(const Values& x, const Values& y, const std::string& label = "") {
    return add({x, y, label, Kind::dashes});
  }

  Plot& faint(const Values& x, const Values& y, const std::string& label = "") {
    return add({x, y, label, Kind::faint});
  }

  /// The curves on which z(i, j), given at (x(i), y(j)), crosses each level.
  Plot& contours(const Values& x, const Values& y, const Eigen::MatrixXd& z, const Values& levels) {
    std::vector<double> ends;
    for (const double level : levels) {
      for (Eigen::Index i = 0; i + 1 < x.size(); ++i) {
        for (Eigen::Index j = 0; j + 1 < y.size(); ++j) cross_cell(x, y, z, level, {i, j}, ends);
      }
    }
    const Eigen::Map<Eigen::Matrix2Xd> pairs(ends.data(), 2, std::ssize(ends) / 2);
    return add({pairs.row(0), pairs.row(1), "", Kind::segments});
  }

  /// The picture, in which `x_pixel` and `y_pixel` place the data.
  [[nodiscard]] std::string svg() const {
    const std::array<Axis, 2> axes = fitted_axes();
    std::ostringstream out;
    out.precision(4);
    out << R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 760 420" font-family="sans-serif" font-size="13">)"
        << R"(<rect width="760" height="420" fill="white"/><clipPath id="frame">)"
        << R"(<rect x="70" y="40" width="520" height="330"/></clipPath>)" << '\n';
    draw_axes(out, axes);
    std::size_t colour = 0;
    double legend = 50;
    for (const Series& series : series_) {
      const std::string stroke = style(series, colour);
      out << R"svg(<path clip-path="url(#frame)" )svg" << stroke << " d=\"" << path(series, axes) << "\"/>\n";
      if (series.label.empty()) continue;
      out << "<path " << stroke << " d=\"M" << (series.kind == Kind::points ? 610 : 600) << ' ' << legend << 'h'
          << (series.kind == Kind::points ? 0 : 20) << "\"/>";
      for (std::string rest = series.label; !rest.empty(); legend += 14) {
        std::size_t length = std::min(rest.size(), std::size_t{19});
        while (static_cast<unsigned char>(rest[length]) >> 6U == 2) ++length;  // Not within a UTF-8 character.
        text(out, 626, legend + 4, "start", rest.substr(0, length));
        rest.erase(0, length);
      }
      legend += 6;
    }
    out << "</svg>\n";
    return out.str();
  }

  void save(const std::string& path) const { write(path, svg()); }

  [[nodiscard]] static double x_pixel(const Axis& axis, double x) {
    return 70 + 520 * std::clamp(axis.share(x), -9.0, 9.0);
  }
  [[nodiscard]] static double y_pixel(const Axis& axis, double y) {
    return 370 - 330 * std::clamp(axis.share(y), -9.0, 9.0);
  }

 private:
  enum class Kind : char { points, line, dashes, faint, segments };
  struct Series {
    Values x;
    Values y;
    std::string label;
    Kind kind;
  };

  Plot& add(Series series) {
    series_.push_back(std::move(series));
    return *this;
  }

  /// Appends the points where a level crosses the four edges of one cell, of which there are an even number.
  static void cross_cell(const Values& x, const Values& y, const Eigen::MatrixXd& z, double level,
                         std::array<Eigen::Index, 2> cell, std::vector<double>& ends) {
    const auto [i, j] = cell;
    for (const auto [a, b, c, d] :
         {std::array{i, j, i + 1, j}, {i + 1, j, i + 1, j + 1}, {i + 1, j + 1, i, j + 1}, {i, j + 1, i, j}}) {
      if ((z(a, b) < level) == (z(c, d) < level)) continue;
      const double share = (level - z(a, b)) / (z(c, d) - z(a, b));
      ends.insert(ends.end(), {std::lerp(x(a), x(c), share), std::lerp(y(b), y(d), share)});
    }
  }

  [[nodiscard]] std::array<Axis, 2> fitted_axes() const {
    std::array<Axis, 2> axes = axes_;
    for (std::size_t k = 0; k < 2; ++k) {
      for (const Series& series : series_) {
        const Values& values = k == 0 ? series.x : series.y;
        if (axes_[k].lowest < axes_[k].highest) continue;
        for (const double value : values) {
          if (!std::isfinite(value)) continue;
          axes[k].lowest = std::min(axes[k].lowest, value);
          axes[k].highest = std::max(axes[k].highest, value);
        }
      }
      axes[k].widen_if_flat();
    }
    return axes;
  }

  static void text(std::ostream& out, double x, double y, const char* anchor, const std::string& words,
                   const char* extra = "") {
    out << "<text x=\"" << x << "\" y=\"" << y << "\" text-anchor=\"" << anchor << "\" " << extra << '>'
        << escaped(words) << "</text>\n";
  }

  void draw_axes(std::ostream& out, const std::array<Axis, 2>& axes) const {
    for (const double tick : axes[0].ticks()) {
      out << R"(<path stroke="#e6e6e6" d="M)" << x_pixel(axes[0], tick) << " 40v330\"/>";
      text(out, x_pixel(axes[0], tick), 387, "middle", (std::ostringstream() << tick).str());
    }
    for (const double tick : axes[1].ticks()) {
      out << R"(<path stroke="#e6e6e6" d="M70 )" << y_pixel(axes[1], tick) << "h520\"/>";
      text(out, 64, y_pixel(axes[1], tick) + 4, "end", (std::ostringstream() << tick).str());
    }
    out << R"(<rect x="70" y="40" width="520" height="330" fill="none" stroke="#888"/>)";
    text(out, 70, 26, "start", title_, R"(font-size="16" font-weight="bold")");
    text(out, 330, 410, "middle", axes[0].label);
    text(out, -205, 16, "middle", axes[1].label, R"svg(transform="rotate(-90)")svg");
  }

  /// The attributes of the next series of this kind. Grey ones take no colour from the palette.
  static std::string style(const Series& series, std::size_t& colour) {
    const Kind kind = series.kind;
    const std::string dots = series.x.size() > 300 ? R"( stroke-width="3.5" opacity="0.7")" : R"( stroke-width="8")";
    static constexpr std::array palette{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00",
                                        "#56b4e9", "#000000", "#7f3c8d", "#8c6d31", "#999999"};
    if (kind == Kind::faint || kind == Kind::segments) return R"(fill="none" stroke="#a9b4c0")";
    return std::string(R"(fill="none" stroke-linecap="round" stroke=")") + palette[colour++ % palette.size()] + '"' +
           (kind == Kind::points ? dots : R"( stroke-width="2")") +
           (kind == Kind::dashes ? R"( stroke-dasharray="4 5")" : "");
  }

  static std::string path(const Series& series, const std::array<Axis, 2>& axes) {
    std::ostringstream out;
    out.precision(4);
    Eigen::Vector2d pen(0, 0);
    for (Eigen::Index i = 0; i < series.x.size(); ++i) {
      if (!std::isfinite(series.x(i)) || !std::isfinite(series.y(i))) continue;
      const bool lifts = pen.isZero() || series.kind == Kind::points || (series.kind == Kind::segments && i % 2 == 0);
      const Eigen::Vector2d pixel(x_pixel(axes[0], series.x(i)), y_pixel(axes[1], series.y(i)));
      if (!lifts && series.kind != Kind::segments && (pixel - pen).norm() < 0.5) continue;
      pen = pixel;
      out << (lifts ? 'M' : 'L') << pen.x() << ' ' << pen.y() << (series.kind == Kind::points ? "h0" : "");
    }
    return out.str();
  }

  std::string title_;
  std::array<Axis, 2> axes_;
  std::vector<Series> series_;
};

/// A list as plot values.
inline Values values(const std::vector<double>& list) {
  return Eigen::Map<const Values>(list.data(), std::ssize(list));
}

}  // namespace plot
