import { Socket } from "../src/net/socket";
import { StartPage } from "../src/start/start";
import { openViewer } from "../src/viewer";

const viewer = openViewer((listener) => new Socket("socket", listener));
if (viewer) new StartPage(viewer.session, viewer.view, viewer.input);
