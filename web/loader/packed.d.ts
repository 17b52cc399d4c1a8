declare module "player.js.gz" {
  const base64: string;
  export default base64;
}
