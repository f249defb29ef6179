// The kit's styles come before those of the features, whichever part of the code is loaded first.
import.meta.glob("../kit/*.css", { eager: true });
