/** Starts the page. */

import { startActivity } from "./activity.js";
import { openChat, startChat } from "./chat.js";
import { getEngine, preload } from "./connection.js";
import { startPrompt } from "./prompt.js";
import { openPython } from "./python.js";
import { startSummarize } from "./reading/tab.js";
import { startSettings } from "./settings.js";
import { startStorage } from "./storage.js";
import { onTabChange, startTabs } from "./tabs.js";
import { startTimeline } from "./timeline.js";
import { acceptDrops } from "./transfer.js";
import { startTranslate, translationModel } from "./translate/tab.js";

startActivity();
preload(translationModel());
getEngine().catch(() => {}); // shown by the activity bar

startTranslate();
startSummarize();
startChat();
startPrompt();
startSettings();
startTimeline();
startStorage();
acceptDrops();
onTabChange((tab) => {
  if (tab === "chat") openChat();
  if (tab === "python") void openPython();
});
startTabs();
