// Writes a page on which sliders for w and b move a line through the houses and show its loss.

#include <linreg/linreg.hpp>
#include <sstream>

#include "houses.hpp"
#include "plot.hpp"

namespace {

constexpr const char* head = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Fit a line by hand</title>
<style>
  body { font: 16px sans-serif; max-width: 760px; margin: 1em auto; padding: 0 1em }
  label { display: grid; grid-template-columns: 7em 1fr 4em; gap: 1em; margin: .6em 0 }
</style>
)";

constexpr const char* controls = R"html(
<label>slope w <input id="w" type="range" min="0" max="20" step="any" value="10"> <span id="w-value"></span></label>
<label>intercept b <input id="b" type="range" min="-50" max="100" step="any" value="40"> <span id="b-value"></span></label>
<p>Mean squared error: <output id="loss"></output> <button id="best">Least squares</button></p>
<script>
const byId = id => document.getElementById(id);
const point = (x, y) => `${zero[0] + x * unit[0]} ${zero[1] + y * unit[1]}`;
document.querySelector('svg').insertAdjacentHTML('beforeend',
  `<g clip-path="url(#frame)" stroke="#d55e00"><path id="line" stroke-width="2"/>
   <path id="misses" stroke-dasharray="3"/></g>`);

function draw() {
  const w = byId('w').valueAsNumber, b = byId('b').valueAsNumber;
  const miss = (x, i) => `M${point(x, price[i])}L${point(x, w * x + b)}`;
  byId('w-value').textContent = w.toFixed(2);
  byId('b-value').textContent = b.toFixed(2);
  byId('line').setAttribute('d', `M${point(0, b)}L${point(20, 20 * w + b)}`);
  byId('misses').setAttribute('d', size.map(miss).join(''));
  byId('loss').value = (size.reduce((sum, x, i) => sum + (w * x + b - price[i]) ** 2, 0) / size.length).toFixed(2);
}
byId('best').onclick = () => { [byId('w').value, byId('b').value] = best; draw(); };
document.oninput = draw;
draw();
</script></html>
)html";

}  // namespace

int main() {
  const auto [features, size, price] = Houses();
  const auto best = linreg::LinearRegression{}.fit(size, price);
  const plot::Axis x{"size (100 sq ft)", false, 6, 14};
  const plot::Axis y{"price ($10,000)", false, 60, 180};
  const Eigen::Vector2d zero(plot::Plot::x_pixel(x, 0), plot::Plot::y_pixel(y, 0));
  const Eigen::Vector2d unit = Eigen::Vector2d(plot::Plot::x_pixel(x, 1), plot::Plot::y_pixel(y, 1)) - zero;

  const Eigen::IOFormat list(10, Eigen::DontAlignCols, "", ", ", "", "", "[", "]");
  std::ostringstream page;
  page << head << plot::Plot("Fit a line by hand", x, y).points(size, price, "houses").svg() << "<script>\n"
       << "const size = " << size.format(list) << ", price = " << price.format(list) << ";\n"
       << "const zero = " << zero.format(list) << ", unit = " << unit.format(list) << ";\n"
       << "const best = " << Eigen::Vector2d(best.coefficients()(0), best.intercept()).format(list) << ";\n"
       << "</script>" << controls;
  plot::write("sliders.html", page.str());
}
