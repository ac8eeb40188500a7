// Minifies scripts with UglifyJS in Rhino's shell, as a Java project's build does.
//
//   rhino minify.js UGLIFY SCRIPT...

// UglifyJS expects these of a browser, but calls them only for source maps.
var atob, btoa;

load(arguments[0]);
arguments.slice(1).forEach(function (script) {
  var result = UglifyJS.minify(readFile(script, "UTF-8"), {compress: false});
  if (result.error) throw result.error;
  print(script + ": " + result.code.length + " characters");
});
