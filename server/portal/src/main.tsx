import "uplot/dist/uPlot.min.css";
import "./base.css";

import { render } from "preact";

import { takeTokenFromUrl } from "./api/token";
import { App } from "./shell/app";

takeTokenFromUrl();
addEventListener("hashchange", takeTokenFromUrl);
render(<App />, document.body);
