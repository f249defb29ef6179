mod firings;
mod schedules;
