/** Style sheets are imported for the bundler, which gathers them into one. */
declare module "*.css";
