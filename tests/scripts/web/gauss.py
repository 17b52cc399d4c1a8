"""Prints a small project as GAUSS saves one. Each argument is the code of a further script, for the event `eN`."""

import base64
import json
import sys


def data(kind, text):
    return f"data:{kind};base64,{base64.b64encode(text.encode()).decode()}"


def polygon(*corners):
    return {"points": [["Point", x, y] for x, y in corners], "closed": True}


def box(left, right, visible=True):
    return {"polygon": polygon((left, 200), (right, 200), (right, 300), (left, 300)), "visible": visible,
            "minScaleFactor": 50, "maxScaleFactor": 100}


def thing(name, x=None, y=None, **more):
    return {"id": name, "description": name, "position": {"x": None, "y": None}, "walkspot": {"x": x, "y": y},
            "visible": True, "faceDir": "Back", "exitTo": {"room": "", "xPos": None, "yPos": None}} | more


def script(code, *triggers):
    return {"code": code, "scriptTriggerers": [{"type": f"{kind}-trigger", "params": rest} for kind, *rest in triggers]}


def choice(sentence, **more):
    return {"sentence": sentence, "script": "", "quit": False, "open": ""} | more


background = {"img": data("image/png", "yard"), "boundingBox": ["Rectangle", 0, 0, 800, 300]}
project = {
    "resolution": {"width": 640, "height": 480},
    "actions": [{"id": "Walk_to", "description": "Walk to"}, {"id": "Hand", "description": "Pick up"},
                {"id": "Mouth", "description": "Talk to"}, {"id": "Combine", "description": "Combine"}],
    "vars": {"coins": 0, "if": False, "mood": "calm"},
    "inv_items": [{"id": "the plank", "description": "a \"long\" plank", "anim": "plank"}],
    "anims": [{"id": "plank", "frames": [{"img": data("image/png", "plank")}]},
              {"id": "stroll", "frames": [{"img": data("image/gif", "one")}, {"img": data("image/gif", "two")}],
               "loop": True, "start_idx": 1, "frame_rate": "90"}],
    "audio": {"thud": {"id": "thud", "audioData": data("audio/mp3", "thud")}},
    "rooms": [
        {"id": "yard", "walkBoxes": {"near": box(0, 300), "bridge": box(300, 400, False), "far": box(400, 800)},
         "walkBehinds": [{"id": "post", "poly": polygon((0, 0), (9, 0), (9, 250))}],
         "items": [background, thing("plank", 100, 250, hotspot=polygon((90, 200), (110, 200), (110, 240))),
                   thing("ditch", 300, 250, hotspot=polygon((300, 200), (400, 200), (400, 300))),
                   thing("gate", 700, 250, hotspot=polygon((690, 100), (710, 100), (710, 200)),
                         exitTo={"room": "lane", "xPos": "20", "yPos": "30"})]},
        {"id": "lane", "items": [None], "onEnterScript": "arrive"}],
    "characters": [
        thing("kit", parentRoomId="yard", position={"x": 0, "y": 250}, isPlayer=True, speechColor="#ffcc00",
              defaultAnims={"walk": {"FL": "stroll", "FR": None}}),
        thing("old man", 50, 250, parentRoomId="yard", position={"x": 50, "y": 220})],
    "scripts": {
        "intro": script("egoSayLine('Locked in.');", ["enter-room", "yard"]),
        "arrive": script("egoSayLine('Out.')"),
        "take": script("hide('plank'); inventoryAdd('the plank');", ["user", "Hand", "plank", False, "", ""]),
        "lay": script("inventoryRemove('the plank'); playAudio('thud'); enableWalkbox('bridge');",
                      ["user", "Combine", "the plank", True, "ditch", ""]),
        "talk": script("openDialog('chat')", ["user", "Mouth", "old man", False, "", ""]),
        "beg": script("varIncr('coins', '2'); sayLine('old man', 'Here.')"),
        "leave": script("closeDialog()"),
    } | {f"extra{n}": script(code, ["event", f"e{n}"]) for n, code in enumerate(sys.argv[1:], 1)},
    "dialogs": {"chat": {"id": "chat", "subdialogs": {
        "root": [choice("Hello!", showOnce=True), choice("About money", open="money"), choice("Bye", quit=True)],
        "money": [choice("Spare some?", script="beg", chooseOnce=True), choice("Never mind", script="leave")]}}},
}
print(json.dumps({part: json.dumps(value) for part, value in project.items()}))
