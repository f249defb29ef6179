//! Gemini CLI, OpenCode and Copilot CLI are as safe, as cheap and as capable as their user set them.
