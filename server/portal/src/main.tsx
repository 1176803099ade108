import "uplot/dist/uPlot.min.css";

import { render } from "preact";

render(<h1>errsift</h1>, document.body);
