"""A small table of Chinese travel reviews, generated from model-written templates.

It stands in for a real table where there is no network. Nobody wrote these reviews of anything.
"""

import csv
import random
import re
from pathlib import Path

from w2vlab.disk import home, replacing

_ROWS, _SEED = 4000, 0
# Each slot is filled with one of its words. After a bar come the words for a bad review.
_SLOTS = {
    "lodging": "酒店 宾馆 客栈 旅馆 民宿",
    "room": "房间 客房 卫生间 浴室 大堂",
    "eatery": "餐厅 饭店 餐馆 小店",
    "dish": "火锅 烤鸭 饺子 面条 海鲜 牛肉",
    "sight": "景区 公园 古镇 博物馆 寺庙",
    "view": "风景 景色 夜景 日出",
    "city": "北京 上海 广州 深圳 杭州 成都",
    "station": "机场 火车站 地铁站 市中心",
    "staff": "服务员 前台 老板 导游",
    "company": "朋友 家人 孩子 父母 同事",
    "time": "周末 暑假 春节 国庆",
    "very": "很 非常 特别 比较 十分",
    "clean": "干净 整洁 宽敞 舒适 | 潮湿 破旧 狭小 脏乱",
    "tasty": "好吃 美味 新鲜 地道 | 难吃 油腻 难闻",
    "pretty": "漂亮 美丽 壮观 迷人 | 普通 单调 无聊",
    "kind": "热情 周到 耐心 友好 | 冷淡 傲慢 敷衍",
    "cheap": "便宜 实惠 划算 合理 | 昂贵 离谱 夸张",
    "near": "近 方便 | 远 麻烦",
    "good": "不错 满意 开心 愉快 | 失望 糟糕 后悔 生气",
    "again": "下次还会再来 值得推荐 | 以后不会再来 建议大家别去",
}
_BY_CATEGORY = {
    "住宿": (
        "{time}和{company}入住{city}的这家{lodging}",
        "{room}{very}{clean} {lodging}的{room}设施看起来{clean} {lodging}离{station}{very}{near}",
    ),
    "餐饮": (
        "{time}带{company}到{city}这家{eatery}吃饭",
        "点的{dish}味道{very}{tasty} {eatery}的招牌{dish}吃起来{tasty} 一份{dish}分量一般",
    ),
    "景点": (
        "{time}陪{company}去{city}的{sight}游玩",
        "山上的{view}{very}{pretty} {sight}里拍照的{view}{pretty} 从{station}坐车到{sight}{near}",
    ),
}
_ANYWHERE = "{staff}态度{very}{kind} 价格{very}{cheap} 总体感觉{very}{good}"


def generated_reviews() -> Path:
    """The path of a CSV file with the columns source, category, label (1 is good) and review."""
    chance = random.Random(_SEED)
    path = home("generated") / "generated-reviews-zh.csv"
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["source", "category", "label", "review"])
        for _ in range(_ROWS):
            category, liked = chance.choice(list(_BY_CATEGORY)), chance.random() < 0.6
            table.writerow(["generated", category, int(liked), _review(chance, category, liked)])
    return path


def _review(chance: random.Random, category: str, liked: bool) -> str:
    def fill(slot: re.Match[str]) -> str:
        return chance.choice(_SLOTS[slot[1]].split("|")[0 if liked else -1].split())

    opening, details = _BY_CATEGORY[category]
    remarks = chance.sample(details.split(), 2) + chance.sample(_ANYWHERE.split(), 2)
    template = "{}。{}，{}。{}，{}，{{again}}！".format(opening, *remarks)
    return re.sub(r"\{(\w+)\}", fill, template)
